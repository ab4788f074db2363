[Unit]
Description=Look at the control plane's certificates from time to time

[Timer]
OnCalendar={{ auto_renew_certificates_systemd_calendar }}
{# The hosts must not restart their control planes together. #}
RandomizedDelaySec=1h
FixedRandomDelay=yes
Persistent=yes

[Install]
WantedBy=timers.target
