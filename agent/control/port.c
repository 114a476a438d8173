#include "agent/control/port.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/in.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "agent/control/commands.h"
#include "agent/control/peer.h"
#include "agent/hotspot/thread_roles.h"

/* A client may send a command with no line end and wait, so a silence ends a command too. */
enum { FIRST_BYTE_WAIT_MS = 2000, NEXT_BYTE_WAIT_MS = 50 };

static int listener = -1, listening_port;
static bool answering, answers_anyone;

static bool is_loopback(const struct sockaddr *address)
{
    if (address->sa_family == AF_INET)
        return ntohl(((const struct sockaddr_in *)address)->sin_addr.s_addr) >> 24 == 127;
    const struct in6_addr *ip = &((const struct sockaddr_in6 *)address)->sin6_addr;
    return address->sa_family == AF_INET6 &&
           (IN6_IS_ADDR_LOOPBACK(ip) || (IN6_IS_ADDR_V4MAPPED(ip) && ip->s6_addr[12] == 127));
}

static int listen_on(const struct addrinfo *address)
{
    const int fd = socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0), on = 1;
    if (fd < 0)
        return -1;
    setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
    if (bind(fd, address->ai_addr, address->ai_addrlen) == 0 && listen(fd, 16) == 0)
        return fd;
    const int error = errno;
    close(fd);
    errno = error;
    return -1;
}

/* Java clients try IPv4 first, so a name that has both kinds of address gets that one. */
static const struct addrinfo *choose_address(const struct addrinfo *addresses)
{
    for (const struct addrinfo *address = addresses; address; address = address->ai_next) {
        if (address->ai_family == AF_INET)
            return address;
    }
    return addresses;
}

bool sm_control_listen(const sm_agent_options *options, sm_agent_error *err)
{
    if (listener >= 0)
        return options->port == listening_port ||
               sm_agent_fail(err, SM_AGENT_PORT_FAILED, "the agent already listens on port %d",
                             listening_port);
    const char *host = *options->host ? options->host : "127.0.0.1";
    char port[16];
    snprintf(port, sizeof port, "%d", options->port);
    const struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    struct addrinfo *addresses;
    const int error = getaddrinfo(host, port, &hints, &addresses);
    if (error != 0)
        return sm_agent_fail(err, SM_AGENT_PORT_FAILED, "agent option host=%s: %s", host,
                             gai_strerror(error));
    const struct addrinfo *address = choose_address(addresses);
    if (!options->allow_remote && !is_loopback(address->ai_addr))
        sm_agent_fail(err, SM_AGENT_BAD_OPTION,
                      "agent option host=%s is not a loopback address, and the control port has no "
                      "authentication; add allowRemote=1 to listen there anyway",
                      host);
    else if ((listener = listen_on(address)) < 0)
        sm_agent_fail(err, SM_AGENT_PORT_FAILED, "cannot listen on %s port %s: %s", host, port,
                      strerror(errno));
    freeaddrinfo(addresses);
    listening_port = options->port;
    answers_anyone = options->allow_remote;
    return listener >= 0;
}

static bool check_client(int client, sm_agent_error *err)
{
    if (answers_anyone)
        return true;
    uid_t user;
    if (sm_peer_user(client, &user))
        return user == 0 || user == geteuid() ||
               sm_agent_fail(err, SM_AGENT_PORT_FAILED,
                             "the control port answers only the JVM's own user and root, unless "
                             "the agent has allowRemote=1");
    sm_agent_fail(err, SM_AGENT_PORT_FAILED,
                  "the control port cannot tell whose command this is; a client must stay "
                  "connected until the answer ends");
    /* Such a client has usually gone, and would never learn of it. */
    static bool was_said;
    struct pollfd waiting = {.fd = client, .events = POLLIN};
    char first;
    if (!was_said && poll(&waiting, 1, 0) > 0 && recv(client, &first, 1, MSG_PEEK) > 0) {
        sm_agent_say("%s", err->text);
        was_said = true;
    }
    return false;
}

/* Returns 0 at the end, and after a silence of `wait_ms`. */
static size_t receive(int client, char *text, size_t size, int wait_ms)
{
    struct pollfd waiting = {.fd = client, .events = POLLIN};
    int ready;
    do {
        ready = poll(&waiting, 1, wait_ms);
    } while (ready < 0 && errno == EINTR);
    const ssize_t count = ready > 0 ? recv(client, text, size, 0) : 0;
    return count > 0 ? (size_t)count : 0;
}

/* Reads the first line. */
static bool read_command(int client, char *text, size_t size, sm_agent_error *err)
{
    const int64_t deadline_ns = sm_now_ns() + SM_MILLISECOND * 2 * FIRST_BYTE_WAIT_MS;
    size_t length = 0;
    text[0] = '\0';
    while (!strchr(text, '\n')) {
        if (length == size - 1)
            return sm_agent_fail(err, SM_AGENT_BAD_OPTION,
                                 "the command is too long: the most is %zu bytes", size - 2);
        if (sm_now_ns() > deadline_ns)
            return sm_agent_fail(err, SM_AGENT_BAD_OPTION, "the command came too slowly");
        const size_t count = receive(client, text + length, size - 1 - length,
                                     length ? NEXT_BYTE_WAIT_MS : FIRST_BYTE_WAIT_MS);
        if (count == 0)
            break;
        length += count;
        text[length] = '\0';
    }
    text[strcspn(text, "\r\n")] = '\0';
    return length > 0 || sm_agent_fail(err, SM_AGENT_BAD_OPTION, "no command came");
}

/* Closing with bytes unread resets the connection, which can cost the client our answer. */
static void discard_rest(int client)
{
    const int64_t deadline_ns = sm_now_ns() + SM_SECOND;
    char rest[4096];
    shutdown(client, SHUT_WR);
    while (sm_now_ns() < deadline_ns && receive(client, rest, sizeof rest, NEXT_BYTE_WAIT_MS) > 0)
        continue;
}

static void answer(int client)
{
    sm_request request = {.run = sm_agent_obey};
    if (!check_client(client, &request.error) ||
        !read_command(client, request.text, sizeof request.text, &request.error) ||
        !sm_service_call(&request, 30 * SM_SECOND))
        snprintf(request.text, sizeof request.text, "error: %s\n", request.error.text);
    send(client, request.text, strlen(request.text), MSG_NOSIGNAL | MSG_DONTWAIT);
    discard_rest(client);
}

static void *accept_clients(void *unused)
{
    prctl(PR_SET_NAME, SM_CONTROL_THREAD_NAME);
    for (;;) {
        const int client = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
        if (client >= 0) {
            answer(client);
            close(client);
        } else if (errno == EBADF || errno == ENOTSOCK || errno == EINVAL) {
            return unused;
        } else {
            poll(NULL, 0, 100); /* Out of descriptors, most likely. */
        }
    }
}

bool sm_control_start(sm_agent_error *err)
{
    if (listener < 0 || answering)
        return true;
    answering = sm_start_thread(accept_clients, NULL);
    return answering ||
           sm_agent_fail(err, SM_AGENT_NO_RESOURCES, "cannot start the control port's thread");
}
