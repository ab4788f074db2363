# The variables of every case in this folder.
count: 7
below: -3
half: 2.5
zero: 0
yep: true
nope: false
nil: null
blank: ""
word: Worker-01
digits: "42"
phrase: "the quick-witted fox, it's said,  jumps"
poem: "one\n\n  two\nthree\n"
accents: "żółć Straße é"
html: "<a href='x'>Q&A</a>"
letters: [q, B, a, q]
ints: [4, -1, 10, 4]
mixed: [1, two, 3.0, null, true, [5, [6]], {k: v}]
none_of_them: []
labels: {zone: b, app: web, Tier: 1}
by_port: {8080: alt, 22: ssh}
deep: {net: {dns: [10.0.0.1], mtu: 1500}, debug: false}
more: {net: {dns: [10.0.0.2, 10.0.0.1], vlan: 7}, name: x}
nodes:
  - {name: n2, role: Worker, cpu: 8, disks: [sda, sdb]}
  - {name: n1, role: control, cpu: 2, disks: [], taint: true}
  - {name: n3, role: worker, cpu: 8, disks: [vda]}
day: 2024-02-29
moment: 2024-02-29T10:20:30.5+01:00
forever: .inf
base: &base {a: 1, b: 2}
merged: {c: 3, <<: [*base, {d: 4, a: 0}], b: 5}
indirect: "{{ count + 1 }}"
broken: "{{ no_such_name + 1 }}"
left_out: "{{ omit }}"
addresses: ["10.1.2.3", "10.1.2.3/24", "10.1.2.0/24", "10.1.2.0/31", "8.8.8.8/255.0.0.0", "127.0.0.1",
  "fd00::/64", "2001:4860::8/32", "::ffff:1.2.3.4", 16909060, "x", ""]
partly: {good: "{{ count }}", bad: "{{ no_such_name }}", list: [1, "{{ 1 / 0 }}"], absent: "{{ omit }}", own: "{{ partly.good + 1 }}"}
itself: {a: 1, b: "{{ itself.a + 1 }}", c: {d: "{{ itself['b'] * 2 }}", e: "{{ itself.c.d }}{{ itself.f | default('-') }}"}}
circle: {a: "{{ circle.b }}", b: "{{ circle.a }}"}
sparse: [1, "{{ omit }}", {a: "{{ left_out }}"}]
one_tuple: "{{ ('web', 80) }}"
tuple_rows: "{{ letters | zip(ints) }}"
tuple_holder: {rows: "{{ tuple_rows }}", first: "{{ tuple_rows | first }}"}
