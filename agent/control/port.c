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
#include "agent/hotspot/thread_roles.h"

/* A client may send a command with no line end and wait, so a silence ends a command too. */
enum { FIRST_BYTE_WAIT_MS = 2000, NEXT_BYTE_WAIT_MS = 50 };

static int listener = -1, listening_port;
static bool answering;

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
    return listener >= 0;
}

/* Reads the first line. Returns false if there is none, or if it is too long or too slow. */
static bool read_command(int client, char *text, size_t size)
{
    const int64_t deadline_ns = sm_now_ns() + SM_MILLISECOND * 2 * FIRST_BYTE_WAIT_MS;
    size_t length = 0;
    text[0] = '\0';
    while (!strchr(text, '\n')) {
        if (length == size - 1 || sm_now_ns() > deadline_ns)
            return false;
        struct pollfd waiting = {.fd = client, .events = POLLIN};
        const int ready = poll(&waiting, 1, length ? NEXT_BYTE_WAIT_MS : FIRST_BYTE_WAIT_MS);
        if (ready < 0 && errno == EINTR)
            continue;
        const ssize_t count = ready > 0 ? recv(client, text + length, size - 1 - length, 0) : 0;
        if (count <= 0)
            break;
        length += (size_t)count;
        text[length] = '\0';
    }
    text[strcspn(text, "\r\n")] = '\0';
    return length > 0;
}

static void answer(int client)
{
    sm_request request = {.run = sm_agent_obey};
    if (!read_command(client, request.text, sizeof request.text))
        return;
    if (!sm_service_call(&request, 30 * SM_SECOND))
        snprintf(request.text, sizeof request.text, "error: %s\n", request.error.text);
    send(client, request.text, strlen(request.text), MSG_NOSIGNAL | MSG_DONTWAIT);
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
