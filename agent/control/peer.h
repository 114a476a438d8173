/* Who is at the other end of a TCP connection within this machine. */
#ifndef SM_AGENT_CONTROL_PEER_H
#define SM_AGENT_CONTROL_PEER_H

#include <stdbool.h>
#include <sys/types.h>

/* Finds the user who made the client's socket. Returns false if the kernel does not say, as it may
 * not once the client has closed it. So ask as soon as the connection is accepted. */
bool sm_peer_user(int connection, uid_t *user);

#endif
