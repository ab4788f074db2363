# packages.sh defines version and tree. The binary is finished, so nothing strips it or looks into it.
%global debug_package %{nil}
%global __os_install_post %{nil}
%global _build_id_links none

Name: runner
Version: %{version}
Release: 1
Summary: Brings hosts and Kubernetes clusters to the state of a playbook
License: MIT
AutoReqProv: no

%description
runner reads Ansible inventories, runs playbooks over SSH, and applies
manifests and Helm charts. It is one static binary.

%install
cp -a %{tree}/usr %{buildroot}/
mv %{buildroot}/usr/share/zsh/vendor-completions %{buildroot}/usr/share/zsh/site-functions

%files
/usr/bin/runner
/usr/share/bash-completion/completions/runner
/usr/share/fish/vendor_completions.d/runner.fish
/usr/share/zsh/site-functions/_runner
%doc /usr/share/man/man1/runner.1.gz
%license /usr/share/doc/runner/copyright
