# The example's mail server. It takes no mail from outside.
ARG BASE=debian:trixie-slim

FROM ${BASE}
RUN apt-get update \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends dovecot-imapd openssl \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --system --user-group vmail \
 && install -d -o vmail -g vmail /srv/mail
COPY docker/dovecot/dovecot.conf config/wake.lua /etc/dovecot/
RUN sed -i s/127.0.0.1/mailroost/ /etc/dovecot/wake.lua
COPY docker/dovecot/start /usr/local/bin/
CMD ["start"]
