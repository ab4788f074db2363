[Unit]
Description=Renew the control plane's certificates if they expire soon

[Service]
Type=oneshot
ExecStart={{ local.renewal_script|json }}
