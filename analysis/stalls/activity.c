#include "analysis/stalls/activity.h"

#include "analysis/stalls/idle.h"
#include "model/names/categories.h"
#include "model/names/method_lists.h"

enum { FRAMES_LOOKED_AT = 48 };

/* clang-format off */
static const char *const io_calls[] = {
    "NioSocketImpl.read", "NioSocketImpl.write", "NioSocketImpl.connect",
    "SocketInputStream.*", "SocketOutputStream.*", "PlainSocketImpl.socketConnect",
    "SocketChannelImpl.read", "SocketChannelImpl.write", "SocketChannelImpl.connect",
    "SocketChannelImpl.blocking*", "SocketDispatcher.*", "Inet4AddressImpl.*", "Inet6AddressImpl.*",
    "FileChannelImpl.read*", "FileChannelImpl.write*", "FileChannelImpl.force",
    "FileChannelImpl.transfer*", "FileDescriptor.sync*", "FileOutputStream.write*",
    "RandomAccessFile.read*", "RandomAccessFile.write*", "MappedByteBuffer.force*", NULL};

static const char *const waits_for_requests[] = {
    "TCPTransport.handleMessages", "Request.readLine", "Http11InputBuffer.parseRequestLine",
    "AjpProcessor.readMessage", "TcpServerThread.process", "PgServerThread.process",
    "AMQConnection$MainLoop.run", "JedisPubSub.process", "JedisPubSubBase.process",
    "TcpTransport.readCommand", "ProcessImpl$ProcessPipeInputStream.*", "Process$PipeInputStream.*",
    "CommandReader$CommandRunnable.run", "SocketConnection.receive", "Console.read*", NULL};
/* clang-format on */

static const char *const parks[] = {"LockSupport.park*", NULL};

/* Looks at the innermost frames, up to the application's own. */
static bool is_within(const sm_stacks *stacks, uint32_t stack, const char *const *methods)
{
    for (int seen = 0; stack != SM_ROOT && seen < FRAMES_LOOKED_AT; seen++) {
        const sm_node *node = &stacks->nodes.items[stack];
        if (sm_method_is_listed(stacks, sm_stacks_leaf(stacks, stack), methods))
            return true;
        if (sm_frame_is_application(stacks, &stacks->frames.items[node->frame], NULL))
            break;
        stack = node->parent;
    }
    return false;
}

bool sm_awaits_request(const sm_stacks *stacks, uint32_t stack)
{
    return is_within(stacks, stack, waits_for_requests);
}

sm_activity sm_activity_of(const sm_stacks *stacks, uint32_t stack, uint32_t state)
{
    if (sm_bytes_is(sm_stacks_text(stacks, state), "BLOCKED"))
        return SM_WAITS_FOR_LOCK;
    if (is_within(stacks, stack, io_calls))
        return sm_awaits_request(stacks, stack) ? SM_IDLES : SM_WAITS_FOR_IO;
    if (sm_is_idle(stacks, stack, state))
        return SM_IDLES;
    return is_within(stacks, stack, parks) ? SM_WAITS_FOR_LOCK : SM_RUNS;
}
