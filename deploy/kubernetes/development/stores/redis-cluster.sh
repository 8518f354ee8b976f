#!/bin/bash
# A Redis Cluster of three masters and three replicas in one container, for development.
# Nodes find each other by IP address, which a restarted container does not keep; so they meet on
# loopback, and give clients a host name. It starts empty, and the index service refills it.
set -eu
: "${REDISCLI_AUTH:?is the password}"
rm -f formed nodes-*.conf dump-*.rdb
trap 'kill $(jobs -p); wait' EXIT
trap exit TERM INT

addresses=()
# Each node's port for clients, and its port for the other nodes.
for ports in ${NODE_PORTS:-7000:17000 7001:17001 7002:17002 7003:17003 7004:17004 7005:17005}; do
    port=${ports%:*}
    redis-server - <<CONFIG &
bind ${NODE_BIND:-0.0.0.0}
port $port
requirepass "$REDISCLI_AUTH"
masterauth "$REDISCLI_AUTH"
save ""
dbfilename dump-$port.rdb
cluster-enabled yes
cluster-port ${ports#*:}
cluster-config-file nodes-$port.conf
cluster-node-timeout 2000
cluster-require-full-coverage no
cluster-announce-hostname ${NODE_HOSTNAME:-redis}
cluster-preferred-endpoint-type hostname
CONFIG
    until redis-cli -p "$port" ping >/dev/null 2>&1; do
        kill -0 $!
        sleep 0.1
    done
    addresses+=("127.0.0.1:$port")
done
redis-cli --cluster create "${addresses[@]}" --cluster-replicas 1 --cluster-yes
touch formed
wait
