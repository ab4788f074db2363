# Only runner's check mode is tried. It must change nothing.
- {raw: "{{ state }}", register: before_check}
- action: {module: "{{ module }}", args: "{{ case.args }}"}
  environment: "{{ variables | default({}) }}"
  check_mode: true
  ignore_errors: true
  register: predicted
- {raw: "{{ state }}", register: after_check, failed_when: after_check.stdout != before_check.stdout}
