/* TCP has no SO_PEERCRED. But the client's socket is a row of /proc/net/tcp or tcp6, with our two
 * addresses the other way round, and that row names its owner. */
#include "agent/control/peer.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

/* A table that changes while it is read can skip a row. */
enum { ATTEMPTS = 3 };

enum { ADDRESS_WORDS = 4, END_TEXT_SIZE = 48 };

/* One end of a connection. An IPv4 address is mapped into IPv6. */
typedef struct endpoint {
    struct in6_addr ip;
    unsigned port;
} endpoint;

typedef union socket_address {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
} socket_address;

static endpoint endpoint_of(const socket_address *address)
{
    if (address->any.sa_family == AF_INET6)
        return (endpoint){address->v6.sin6_addr, ntohs(address->v6.sin6_port)};
    endpoint end = {.port = ntohs(address->v4.sin_port)};
    end.ip.s6_addr32[2] = htonl(0xFFFF);
    end.ip.s6_addr32[3] = address->v4.sin_addr.s_addr;
    return end;
}

/* As the tables have it: the address's last `words`, in the processor's byte order. */
static void format_endpoint(const endpoint *end, int words, char text[END_TEXT_SIZE])
{
    int length = 0;
    for (int i = ADDRESS_WORDS - words; i < ADDRESS_WORDS; i++)
        length +=
            snprintf(text + length, (size_t)(END_TEXT_SIZE - length), "%08X", end->ip.s6_addr32[i]);
    snprintf(text + length, (size_t)(END_TEXT_SIZE - length), ":%04X", end->port);
}

static bool kernel_keeps_owner_after_close(void)
{
    struct utsname system;
    if (uname(&system) != 0)
        return false;
    char *rest;
    const long major = strtol(system.release, &rest, 10);
    return major > 6 || (major == 6 && *rest == '.' && strtol(rest + 1, NULL, 10) >= 18);
}

/* `fields` are a row from its state on. A closed socket has no inode, and shows root as its owner
 * once the kernel has forgotten the true one: older kernels at once, all after FIN_WAIT1. */
static bool read_owner(char *fields, uid_t *user)
{
    enum { STATE, OWNER = 4, INODE = 6, FIELD_COUNT };
    char *field[FIELD_COUNT], *rest;
    for (int i = 0; i < FIELD_COUNT; i++) {
        field[i] = strtok_r(i == 0 ? fields : NULL, " ", &rest);
        if (!field[i])
            return false;
    }
    *user = (uid_t)strtoul(field[OWNER], NULL, 10);
    return *user != 0 || strcmp(field[INODE], "0") != 0 ||
           (strtol(field[STATE], NULL, 16) == TCP_FIN_WAIT1 && kernel_keeps_owner_after_close());
}

static bool find_in_table(const char *path, int words, const endpoint *client,
                          const endpoint *server, uid_t *user)
{
    char from[END_TEXT_SIZE], to[END_TEXT_SIZE], ends[2 * END_TEXT_SIZE + 4], row[256];
    format_endpoint(client, words, from);
    format_endpoint(server, words, to);
    snprintf(ends, sizeof ends, ": %s %s ", from, to);
    FILE *table = fopen(path, "re");
    if (!table)
        return false;
    char *found = NULL;
    while (!found && fgets(row, sizeof row, table))
        found = strstr(row, ends);
    fclose(table);
    return found && read_owner(found + strlen(ends), user);
}

bool sm_peer_user(int connection, uid_t *user)
{
    socket_address theirs = {0}, ours = {0};
    socklen_t their_size = sizeof theirs, our_size = sizeof ours;
    if (getpeername(connection, &theirs.any, &their_size) != 0 ||
        getsockname(connection, &ours.any, &our_size) != 0)
        return false;
    const endpoint client = endpoint_of(&theirs), server = endpoint_of(&ours);
    for (int i = 0; i < ATTEMPTS; i++) {
        /* A Java client reaches an IPv4 port through an IPv6 socket. */
        if ((IN6_IS_ADDR_V4MAPPED(&client.ip) &&
             find_in_table("/proc/self/net/tcp", 1, &client, &server, user)) ||
            find_in_table("/proc/self/net/tcp6", ADDRESS_WORDS, &client, &server, user))
            return true;
    }
    return false;
}
