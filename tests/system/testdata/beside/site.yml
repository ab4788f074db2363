- hosts: boxes
  gather_facts: false
  tasks:
    - shell: "{{ prepare | default('true') }}"
    - include_tasks: case.yml
      loop: "{{ cases }}"
      loop_control: {loop_var: case}
    - copy: {content: "{{ outcomes | join('\n') }}\n", dest: "{{ playbook_dir }}/{{ inventory_hostname }}.out"}
      delegate_to: localhost
