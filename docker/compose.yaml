# A Dovecot with one mailbox, and mailroost beside it. docs/docker.md shows how to try it, and how
# to put mailroost beside a mail server that you already have.
services:
  mailroost:
    build:
      context: ..
      dockerfile: docker/Dockerfile
      args:
        BUILDER: ${BUILDER:-rust:1-slim-trixie}
    environment:
      MAILROOST__ACCOUNTS__ME__HOST: dovecot
      # The certificate is checked against this name rather than the container's.
      MAILROOST__ACCOUNTS__ME__TLS_NAME: mail.example.org
      MAILROOST__ACCOUNTS__ME__CA_FILE: /shared/cert.pem
      MAILROOST__ACCOUNTS__ME__USERNAME: owner@example.org
      MAILROOST__ACCOUNTS__ME__PASSWORD_FILE: /shared/password
      # Dovecot calls this after each delivery. The port is not published.
      MAILROOST__WAKE__LISTEN: 0.0.0.0:8144
      MAILROOST__WAKE__TOKEN_FILE: /shared/wake-token
    volumes:
      - state:/var/lib/mailroost
      - shared:/shared:ro
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges"]
    restart: unless-stopped
    depends_on: [dovecot]

  dovecot:
    build:
      context: ..
      dockerfile: docker/dovecot/Dockerfile
      args:
        BASE: ${BASE:-debian:trixie-slim}
    ports:
      - "127.0.0.1:9993:993"
    volumes:
      - mail:/srv/mail
      - shared:/shared
    restart: unless-stopped

volumes:
  state:
  mail:
  # The password, the token and the certificate that Dovecot makes at its first start.
  shared:
