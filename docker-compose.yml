# docker compose up                 Venn alone, on port 8080
# docker compose up venn-valkey     Venn on Valkey, on port 8081
# docker compose up venn-cluster    Venn on a Valkey cluster with replicas, on port 8082
#
# Each prints a login link, and keeps a token of its own unless VENN_TOKEN is set.

x-venn: &venn
  build: .
  restart: unless-stopped
  stop_grace_period: 30s

x-tokens: &tokens
  VENN_TOKEN:
  VENN_READ_TOKEN:

# Valkey has no password, so it publishes no port and only Venn shares its network.
x-valkey: &valkey
  image: valkey/valkey:9.1
  restart: unless-stopped
  healthcheck:
    test: [CMD-SHELL, valkey-cli ping | grep -q PONG]
    interval: 2s
    retries: 150

x-node: &node
  <<: *valkey
  profiles: [cluster]
  command: valkey-server --protected-mode no --appendonly yes --appendfsync always --cluster-enabled yes --cluster-node-timeout 5000

x-healthy: &healthy
  condition: service_healthy

services:
  venn:
    <<: *venn
    environment: *tokens
    ports: ["127.0.0.1:8080:8080", "127.0.0.1:6380:6380"]
    volumes: ["venn:/data"]

  venn-valkey:
    <<: *venn
    profiles: [valkey]
    environment:
      <<: *tokens
      VENN_REDIS: redis://valkey:6379
      VENN_PUBLIC_URL: http://127.0.0.1:8081
    ports: ["127.0.0.1:8081:8080"]
    volumes: ["venn-valkey:/data"]
    networks: [default, valkey]
    depends_on: {valkey: *healthy}

  valkey:
    <<: *valkey
    profiles: [valkey]
    command: valkey-server --protected-mode no --appendonly yes --appendfsync always
    volumes: ["valkey:/data"]
    networks: [valkey]

  venn-cluster:
    <<: *venn
    profiles: [cluster]
    environment:
      <<: *tokens
      VENN_REDIS: redis://node1:6379?addr=node2:6379&addr=node3:6379
      VENN_PUBLIC_URL: http://127.0.0.1:8082
    ports: ["127.0.0.1:8082:8080"]
    volumes: ["venn-cluster:/data"]
    networks: [default, cluster]
    depends_on: {cluster-setup: {condition: service_completed_successfully}}

  cluster-setup:
    image: valkey/valkey:9.1
    profiles: [cluster]
    command:
      - sh
      - -ec
      - |
        if valkey-cli -h node1 cluster info | grep -q cluster_slots_assigned:0; then
          valkey-cli --cluster create $$(seq -f 172.29.37.%g:6379 11 16) --cluster-replicas 1 --cluster-yes
        fi
        for node in node1 node2 node3; do
          until valkey-cli -h $$node cluster info | grep -q cluster_state:ok; do sleep 1; done
        done
    networks: [cluster]
    depends_on: {node1: *healthy, node2: *healthy, node3: *healthy, node4: *healthy, node5: *healthy, node6: *healthy}

  # Nodes remember each other by address, so the addresses are fixed.
  node1: {<<: *node, volumes: ["node1:/data"], networks: {cluster: {ipv4_address: 172.29.37.11}}}
  node2: {<<: *node, volumes: ["node2:/data"], networks: {cluster: {ipv4_address: 172.29.37.12}}}
  node3: {<<: *node, volumes: ["node3:/data"], networks: {cluster: {ipv4_address: 172.29.37.13}}}
  node4: {<<: *node, volumes: ["node4:/data"], networks: {cluster: {ipv4_address: 172.29.37.14}}}
  node5: {<<: *node, volumes: ["node5:/data"], networks: {cluster: {ipv4_address: 172.29.37.15}}}
  node6: {<<: *node, volumes: ["node6:/data"], networks: {cluster: {ipv4_address: 172.29.37.16}}}

networks:
  valkey:
    internal: true
  cluster:
    internal: true
    ipam:
      config: [{subnet: 172.29.37.0/24, ip_range: 172.29.37.128/25}]

volumes:
  venn:
  venn-valkey:
  venn-cluster:
  valkey:
  node1:
  node2:
  node3:
  node4:
  node5:
  node6:
