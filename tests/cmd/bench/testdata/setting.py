#!/usr/bin/python
"""Gives a file a text."""
import os

from ansible.module_utils.basic import AnsibleModule


def main():
    module = AnsibleModule(dict(path=dict(type="path", required=True), text=dict(required=True)))
    path, text = module.params["path"], module.params["text"]
    if os.path.exists(path):
        with open(path) as file:
            if file.read() == text:
                module.exit_json(changed=False)
    with open(path, "w") as file:
        file.write(text)
    module.exit_json(changed=True)


if __name__ == "__main__":
    main()
