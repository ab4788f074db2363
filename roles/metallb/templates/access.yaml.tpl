{% import "rbac.tpl" account, role, rule, binding %}
{% set ns = metallb_namespace %}
{% set labels = "{app: metallb}" %}
{% set read = "get list watch" %}
{% set manage = "create delete get list patch update watch" %}
{{ account("controller", ns, labels) }}
{{ role("Role", "controller", ns, labels) }}
  - {{ rule("core", "secrets", manage) }}
  - {{ rule("core", "secrets", "list", "memberlist") }}
  - {{ rule("apps", "deployments", "get", "controller") }}
  - {{ rule("metallb.io", "bgppeers", "get list") }}
  - {{ rule("metallb.io", "bfdprofiles", read) }}
  - {{ rule("metallb.io", "ipaddresspools", read) }}
  - {{ rule("metallb.io", "ipaddresspools/status", "update") }}
{% for resource in ["bgpadvertisements", "l2advertisements", "communities"] %}
  - {{ rule("metallb.io", resource, read) }}
{% endfor %}
{{ binding("Role", "controller", "controller", "controller", ns, labels) }}
{{ role("Role", "pod-lister", ns, labels) }}
  - {{ rule("core", "pods", "list get") }}
  - {{ rule("core", "secrets", read) }}
  - {{ rule("core", "configmaps", read) }}
{% for resource in ["bfdprofiles", "bgppeers", "l2advertisements", "bgpadvertisements", "ipaddresspools", "communities"] %}
  - {{ rule("metallb.io", resource, read) }}
{% endfor %}
  - {{ rule("metallb.io", "servicebgpstatuses servicebgpstatuses/status", "*") }}
{{ role("ClusterRole", "metallb-system:controller", ns, labels) }}
  - {{ rule("core", "services namespaces", read) }}
  - {{ rule("core", "nodes", "list") }}
  - {{ rule("core", "services/status", "update") }}
  - {{ rule("core", "events", "create patch") }}
  - {{ rule("policy", "podsecuritypolicies", "use", "controller") }}
  - {{ rule("admissionregistration.k8s.io", "validatingwebhookconfigurations", manage, "metallb-webhook-configuration") }}
  - {{ rule("admissionregistration.k8s.io", "validatingwebhookconfigurations", "list watch") }}
  - {{ rule("apiextensions.k8s.io", "customresourcedefinitions", manage, join(" ", formatlist("%s.metallb.io",
       ["bfdprofiles", "bgpadvertisements", "bgppeers", "ipaddresspools", "l2advertisements", "communities", "configurationstates"]))) }}
  - {{ rule("apiextensions.k8s.io", "customresourcedefinitions", "list watch") }}
  - {{ rule("metallb.io", "configurationstates", manage) }}
  - {{ rule("metallb.io", "configurationstates/status", "get patch update") }}
{{ binding("ClusterRole", "metallb-system:controller", "metallb-system:controller", "controller", ns, labels) }}
{% if metallb_speaker_enabled %}
{{ account("speaker", ns, labels) }}
{{ binding("Role", "pod-lister", "pod-lister", "controller speaker", ns, labels) }}
{{ role("ClusterRole", "metallb-system:speaker", ns, labels) }}
  - {{ rule("metallb.io", "servicel2statuses servicel2statuses/status configurationstates configurationstates/status", "*") }}
  - {{ rule("core", "services endpoints nodes namespaces", read) }}
  - {{ rule("discovery.k8s.io", "endpointslices", read) }}
  - {{ rule("core", "events", "create patch") }}
  - {{ rule("policy", "podsecuritypolicies", "use", "speaker") }}
{{ binding("ClusterRole", "metallb-system:speaker", "metallb-system:speaker", "speaker", ns, labels) }}
{% else %}
{{ binding("Role", "pod-lister", "pod-lister", "controller", ns, labels) }}
{% endif %}
