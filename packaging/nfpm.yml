# The Debian package, which `make deb` builds. It has no script that deletes anything,
# so the journal in /var/lib/gridstake and its user outlive a removal, and a purge too.
name: gridstake
version: ${VERSION}
arch: amd64
section: net
maintainer: The gridstake authors
license: MIT
description: REST service for land claims, Go territory and tromino tilings
depends: [passwd]
recommends: [ca-certificates]
contents:
  - { src: dist/deb/gridstake, dst: /usr/bin/gridstake, file_info: { mode: 0755 } }
  - { src: packaging/gridstake.service, dst: /usr/lib/systemd/system/gridstake.service, file_info: { mode: 0644 } }
  - { src: packaging/gridstake.env, dst: /etc/gridstake/gridstake.env, type: config|noreplace, file_info: { mode: 0600 } }
  - { src: LICENSE, dst: /usr/share/doc/gridstake/copyright, file_info: { mode: 0644 } }
  - { src: CHANGELOG.md, dst: /usr/share/doc/gridstake/CHANGELOG.md, file_info: { mode: 0644 } }
  - { src: README.md, dst: /usr/share/doc/gridstake/README.md, file_info: { mode: 0644 } }
  - { src: openapi.yaml, dst: /usr/share/doc/gridstake/openapi.yaml, file_info: { mode: 0644 } }
  - { src: dist/deb/docs, dst: /usr/share/doc/gridstake/docs, type: tree }
  - { src: dist/deb/examples, dst: /usr/share/doc/gridstake/examples, type: tree }
  - { src: dist/deb/deploy, dst: /usr/share/doc/gridstake/deploy, type: tree }
scripts:
  postinstall: packaging/postinst
  preremove: packaging/prerm
