# module names the module, keys the parts of its result that are compared, and state a script that describes the host.
- {shell: "{{ case.before }}", when: case.before is defined}
- {include_tasks: predict.yml, when: predicts is defined}
- action: {module: "{{ module }}", args: "{{ case.args }}"}
  environment: "{{ variables | default({}) }}"
  ignore_errors: true
  register: result
- assert:
    that:
      - (result is failed) == (case.fails | default(false))
      - predicted is skipped or result is failed or predicted.changed == result.changed
  when: predicts is defined
- {raw: "{{ state }}", register: described}
- set_fact:
    outcomes: "{{ outcomes | default([]) + [case.args | to_json, '  ' ~ (shown | to_json(sort_keys=true))] + described.stdout_lines }}"
  vars:
    shown: "{{ 'failed' if result is failed else result | dict2items | selectattr('key', 'in', keys + ['changed']) | items2dict }}"
