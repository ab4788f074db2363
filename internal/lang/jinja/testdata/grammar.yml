# The rules from which texts are generated. Choices are separated by lines and by " ;; ", and $NAME stands for a choice of that rule.
TEMPLATE: |
  {{ $ANY }} ;; {{ $TEXT }} ;; {{ $TEXT }} ;; {{ $NUMBER }} ;; {{ $LIST }} ;; {{ $TRUTH }} ;; <{{ $ANY }}> ;; <{{ $ANY if $TRUTH }}>
  {{ $ANY | $DUMP }} ;; {{ $ANY_LEAF | type_debug }}
  {% for x in $LIST if $TRUTH %}{{ loop.index }}:{{ x }},{% else %}none{% endfor %}
  {% set l = $LIST | list %}{% set _ = l.$CHANGE %}{{ l }}
  $SPACE{%$TRIM if $TRUTH_LEAF $TRIM%}$SPACE{{$TRIM $ANY_LEAF -}}$SPACE{#$TRIM c $TRIM#}$SPACE{%$TRIM endif $TRIM%}$SPACE
SPACE: "x ;;   ;; \t. ;; a  ;;  b"
TRIM: "- ;; + ;;  ;;  ;; -"
CHANGE: append($ANY) ;; extend($LIST) ;; insert($SMALL, $ANY) ;; pop($SMALL) ;; reverse() ;; remove($ANY_LEAF)
DUMP: |
  to_json ;; to_nice_json ;; to_json(indent=$SMALL, ensure_ascii=false) ;; to_yaml ;; to_nice_yaml ;; pprint ;; string
  to_yaml(width=$WIDTH, sort_keys=false) ;; to_nice_yaml(indent=$SMALL, width=$WIDTH) ;; to_yaml(default_flow_style=true, width=$WIDTH)
  to_nice_yaml(default_style='|') ;; to_yaml(default_style='"', explicit_start=true, width=$WIDTH) ;; to_json | from_json ;; to_yaml | from_yaml
WIDTH: 9 ;; 12 ;; 20 ;; 33
SMALL: 0 ;; 1 ;; 2 ;; 3 ;; 5 ;; -1 ;; -2 ;; 9
ANY_LEAF: $TEXT_LEAF ;; $NUMBER_LEAF ;; $LIST_LEAF ;; $MAP_LEAF ;; $TRUTH_LEAF ;; nil
ANY: |
  $TEXT ;; $NUMBER ;; $LIST ;; $MAP ;; $TRUTH ;; ($ANY if $TRUTH else $ANY) ;; ($ANY or $ANY) ;; ($ANY and $ANY) ;; $LIST[$SMALL]
  ($LIST | first) ;; ($LIST | last) ;; ($LIST | max) ;; ($LIST | min) ;; $MAP[$KEY] ;; $MAP.get($KEY, $ANY) ;; ($MAP[$KEY] | default($ANY))
  ($ANY | default($ANY, true)) ;; ($ANY | ternary($ANY, $ANY)) ;; ($TEXT | regex_search($PATTERN)) ;; ($ANY_LEAF $OPERATOR $ANY_LEAF)
KEY: "'zone' ;; 'net' ;; 'a' ;; 22 ;; '22' ;; 'name'"
OPERATOR: + ;; - ;; * ;; / ;; // ;; % ;; ~
TRUTH_LEAF: yep ;; nope ;; true ;; false
TRUTH: |
  ($NUMBER $COMPARISON $NUMBER) ;; ($TEXT $COMPARISON $TEXT) ;; ($ANY $COMPARISON $ANY) ;; ($LIST $COMPARISON $LIST) ;; (not $ANY)
  ($ANY in $LIST) ;; ($TEXT not in $TEXT) ;; ($KEY in $MAP) ;; ($ANY is $TEST) ;; ($ANY is not $TEST) ;; ($ANY | bool) ;; $TEXT.$TEXT_TEST
  ($TEXT is match($PATTERN)) ;; ($TEXT is search($PATTERN, ignorecase=true)) ;; ($VERSION is version($VERSION, '$COMPARISON'$SCHEME))
COMPARISON: == ;; != ;; < ;; <= ;; > ;; >=
TEST: |
  string ;; number ;; integer ;; float ;; boolean ;; mapping ;; sequence ;; iterable ;; none ;; truthy ;; falsy(convert_bool=true)
  lower ;; upper ;; odd ;; defined ;; all ;; any ;; contains(4) ;; eq(4)
TEXT_TEST: |
  isdigit() ;; isalpha() ;; isalnum() ;; islower() ;; isupper() ;; istitle() ;; isspace() ;; startswith($PART) ;; endswith($PART, $SMALL)
VERSION: "'1.2' ;; '1.2.0' ;; '1.10.3' ;; 'v1.10.3' ;; '1.2.0-rc.1' ;; '1.2.0-rc.a' ;; '1.2b1' ;; '1.2.post1' ;; '1.2.dev0' ;; '1.2.0+x1' ;; 1.2"
SCHEME: ", strict=true ;;  ;;  ;; , version_type='semver' ;; , version_type='pep440'"
NUMBER_LEAF: count ;; below ;; half ;; zero ;; 1 ;; 2 ;; 255 ;; 0.1 ;; 1e16 ;; 1.5e-7 ;; (-0.5) ;; 12345.678 ;; 9007199254740993 ;; indirect
NUMBER: |
  ($NUMBER $OPERATOR $NUMBER | float) ;; ($NUMBER + $NUMBER) ;; ($NUMBER * $NUMBER) ;; ($NUMBER // $NUMBER) ;; ($NUMBER % $NUMBER)
  ($NUMBER / $NUMBER) ;; ($NUMBER ** $SMALL) ;; (-$NUMBER) ;; ($NUMBER | abs) ;; ($ANY | int) ;; ($ANY | float) ;; ($NUMBER | round($SMALL))
  ($NUMBER | round($SMALL, 'ceil')) ;; ($NUMBER | root) ;; ($NUMBER | log) ;; ($NUMBER | pow(0.3)) ;; ($LIST | length) ;; ($TEXT | length)
  ([$NUMBER, $NUMBER, $NUMBER] | sum) ;; $TEXT.find($PART, $SMALL) ;; $TEXT.rfind($PART) ;; $TEXT.count($PART) ;; ($TEXT | wordcount)
  (1000 | random(seed=$TEXT)) ;; ($TEXT | int(-1, 16))
PART: "'' ;; 'o' ;; '-' ;; ' ' ;; 'e' ;; 'th'"
PATTERN: |
  '\w+' ;; '(o)(n)?' ;; '^\s*' ;; '\b' ;; 'x*' ;; '[^\W\d]+' ;; '(?P<a>.)\1' ;; '(?i)T.' ;; 'e{,2}' ;; '.*?' ;; '(?m)^.' ;; '[a-f-]|\d' ;; '.\Z'
TEXT_LEAF: |
  word ;; blank ;; digits ;; phrase ;; poem ;; accents ;; html ;; 'yes' ;; ' 1.5 ' ;; '0x1F' ;; '- a: b #c' ;; '/etc//x/../a.tar.gz' ;; '2024-01-02'
TEXT: |
  ($ANY ~ $ANY) ;; ($TEXT + $TEXT) ;; ($TEXT * $SMALL) ;; $TEXT[$SMALL:] ;; $TEXT[:$SMALL] ;; $TEXT[$SMALL:$SMALL:$SMALL] ;; ($LIST | join($PART))
  ($TEXT | $TEXT_FILTER) ;; ($TEXT | $TEXT_FILTER) ;; ($TEXT | $TEXT_FILTER) ;; $TEXT.$TEXT_METHOD ;; $TEXT.$TEXT_METHOD ;; ($ANY | string)
  ('%$PERCENT' % $NUMBER) ;; ('%s|%-6r' % ($ANY, $ANY)) ;; '{:$SPEC}'.format($NUMBER) ;; '{!r:^9}{:.3}'.format($ANY, $TEXT)
  ($NUMBER | human_readable) ;; ($NUMBER | filesizeformat) ;; ($TEXT | regex_replace($PATTERN, '<\g<0>>'))
PERCENT: "d ;; 05d ;; +.2f ;; 10.3e ;; g ;; #.3g ;; x ;; -6s ;; 08.2f ;; .3d"
SPEC: ", ;; 08.2f ;; >+9 ;; .3 ;; _x ;; #010b ;; e ;; .0% ;; 012,.1f ;; *^7 ;; .2g ;; 08,"
TEXT_FILTER: |
  upper ;; lower ;; title ;; capitalize ;; trim ;; reverse ;; center($WIDTH) ;; indent($SMALL) ;; indent(2, true, true) ;; truncate($WIDTH)
  wordwrap($WIDTH) ;; wordwrap($SMALL) ;; replace($PART, $PART) ;; quote ;; urlencode ;; urldecode ;; b64encode ;; b64encode | b64decode ;; md5
  hash('sha256') ;; basename ;; dirname ;; normpath ;; regex_escape ;; comment ;; comment('xml') ;; striptags ;; to_uuid ;; to_json ;; to_yaml
TEXT_METHOD: |
  upper() ;; title() ;; swapcase() ;; capitalize() ;; strip() ;; rstrip($PART) ;; zfill($WIDTH) ;; center($WIDTH, '.') ;; ljust($WIDTH)
  replace($PART, $PART, $SMALL) ;; removeprefix($PART) ;; join($TEXT)
LIST_LEAF: "letters ;; ints ;; mixed ;; none_of_them ;; nodes ;; [3, 1.0, true] ;; ['b', 'A', 'a']"
NUMBERS: ints ;; [$SMALL, $WIDTH, $SMALL, 1024] ;; (range($SMALL, $WIDTH * 9, $WIDTH) | list) ;; (range($WIDTH, $SMALL, -1) | list)
SET: union ;; intersect ;; difference ;; symmetric_difference
LIST: |
  ($NUMBERS | $SET($NUMBERS)) ;; ($NUMBERS | $SET($NUMBERS))
  [$ANY, $ANY] ;; [$TEXT, $TEXT, $TEXT] ;; ($LIST + $LIST) ;; ($LIST * $SMALL) ;; $LIST[$SMALL:] ;; $LIST[::$SMALL] ;; ($TEXT | list) ;; ($MAP | list)
  ($LIST | $LIST_FILTER) ;; ($LIST | $LIST_FILTER) ;; ($LIST | $LIST_FILTER) ;; $TEXT.split() ;; $TEXT.split($PART, $SMALL) ;; $TEXT.rsplit(none, 1)
  $TEXT.splitlines() ;; ($TEXT.rpartition($PART) | list) ;; ($TEXT | regex_findall($PATTERN)) ;; ($MAP | dict2items) ;; ($MAP | dictsort)
  ($MAP.items() | list) ;; (range($SMALL, $SMALL, $SMALL) | list) ;; ($TEXT | splitext | list)
LIST_FILTER: |
  sort ;; sort(reverse=true, case_sensitive=true) ;; sort(attribute='cpu,name') ;; unique ;; reverse ;; flatten ;; flatten(1) ;; batch(2) ;; slice(2, 0)
  select ;; reject('string') ;; select('in', $LIST) ;; map('string') ;; map('int') ;; map(attribute='name', default=0) ;; selectattr('taint', 'defined')
  groupby('role') ;; zip($LIST) ;; zip_longest($LIST) ;; product($LIST_LEAF) ;; shuffle(seed=$TEXT_LEAF ~ 1)
  map('string') | $SET(letters) | sort(false, true)
MAP_LEAF: labels ;; by_port ;; deep ;; more ;; merged ;; {}
MAP: |
  {$TEXT: $ANY, $KEY: $ANY} ;; {$NUMBER: $ANY} ;; ($MAP | combine($MAP)) ;; ($MAP | combine($MAP, recursive=true, list_merge='$MERGE'))
  dict($MAP, a=$ANY) ;; ($MAP | dict2items | items2dict)
MERGE: replace ;; keep ;; append ;; prepend ;; append_rp ;; prepend_rp
