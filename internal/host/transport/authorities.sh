# shellcheck shell=sh
# Prints the certificates that the host trusts. The arguments are the task's SSL_CERT_FILE and SSL_CERT_DIR, or empty.
file=${1:-${SSL_CERT_FILE-}} folders=${2:-${SSL_CERT_DIR:-/etc/ssl/certs}}
set --
take() { [ -f "$1" ] && [ -r "$1" ]; }
for path in "${file:-/etc/ssl/cert.pem}" /etc/ssl/ca-bundle.pem /etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem; do
  ! take "$path" || set -- "$@" "$path"
done
IFS=:
for folder in $folders /etc/pki/tls/certs /etc/ansible; do
  for path in "$folder"/*.pem "$folder"/*.crt "$folder"/*.cer; do
    ! take "$path" || set -- "$@" "$path"
  done
  # OpenSSL finds a certificate by such a name. Most are links to one of the files above.
  for path in "$folder"/????????.[0-9]; do
    [ -L "$path" ] && [ "$folder" = /etc/ssl/certs ] && continue
    ! take "$path" || set -- "$@" "$path"
  done
done
# Such a file may hold a private key too, which stays on the host.
[ $# = 0 ] || sed -n '/-BEGIN CERTIFICATE-/,/-END CERTIFICATE-/p' "$@"
