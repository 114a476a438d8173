#include "analysis/stalls/idle.h"

#include "model/names/names.h"

/* The JDK's frames between a wait and the program's own code are fewer than this. */
enum { FRAMES_LOOKED_AT = 32 };

/* Of those that the frames give, the last in this list counts. */
typedef enum meaning {
    NOTHING,
    RESTS,      /* unless a caller shows that it is for a lock */
    WANTS_LOCK, /* unless a caller shows that the lock only guards a queue of work */
    AWAITS_WORK
} meaning;

/* A class is named without its package, and "" is any. A method ending in * is a prefix. */
static const struct rule {
    const char *type, *method;
    meaning meaning;
    bool is_leaf_only;
} rules[] = {
    {"Unsafe", "park", RESTS, true},
    {"LockSupport", "park*", RESTS, true},
    {"VirtualThread", "park*", RESTS, true},
    {"VirtualThread", "yieldContinuation", RESTS, true},
    {"Continuation", "yield*", RESTS, true},
    {"Object", "wait*", RESTS, true},
    {"Thread", "sleep*", RESTS, true},
    /* Standard input, or a child process's output. */
    {"FileInputStream", "read*", RESTS, true},
    /* A carrier whose virtual thread's frames the dump does not show. */
    {"Continuation", "run", RESTS, true},
    {"Continuation", "enterSpecial", RESTS, true},

    {"ReentrantLock", "lock*", WANTS_LOCK, false},
    {"ReentrantReadWriteLock$ReadLock", "lock*", WANTS_LOCK, false},
    {"ReentrantReadWriteLock$WriteLock", "lock*", WANTS_LOCK, false},
    {"StampedLock", "readLock*", WANTS_LOCK, false},
    {"StampedLock", "writeLock*", WANTS_LOCK, false},

    /* Pools and timers. */
    {"ThreadPoolExecutor", "getTask", AWAITS_WORK, false},
    {"ForkJoinPool", "awaitWork", AWAITS_WORK, false},
    /* Connections and readiness, in the JDK and in the native leaves of Netty, Tomcat and JNA. */
    {"", "accept0", AWAITS_WORK, true},
    {"", "socketAccept", AWAITS_WORK, true},
    {"", "epollWait*", AWAITS_WORK, true},
    {"", "epoll_*", AWAITS_WORK, true},
    {"", "kevent*", AWAITS_WORK, true},
    {"", "ioUringEnter*", AWAITS_WORK, true},
    {"Net", "accept", AWAITS_WORK, false},
    {"Socket", "accept*", AWAITS_WORK, true},
    {"Poll", "poll", AWAITS_WORK, true},
    {"ServerSocket", "accept", AWAITS_WORK, false},
    {"ServerSocket", "implAccept", AWAITS_WORK, false},
    {"NioSocketImpl", "accept", AWAITS_WORK, false},
    {"ServerSocketChannelImpl", "accept", AWAITS_WORK, false},
    {"ServerSocketAdaptor", "accept", AWAITS_WORK, false},
    {"DatagramSocket", "receive", AWAITS_WORK, false},
    {"DatagramChannelImpl", "receive*", AWAITS_WORK, false},
    {"SelectorImpl", "lockAndDoSelect", AWAITS_WORK, false},
    {"SelectorImpl", "select", AWAITS_WORK, false},
    {"EPoll", "wait", AWAITS_WORK, true},
    {"WEPoll", "wait", AWAITS_WORK, true},
    {"KQueue", "poll", AWAITS_WORK, true},
    {"Iocp", "getQueuedCompletionStatus", AWAITS_WORK, true},
    {"WindowsSelectorImpl$SubSelector", "poll*", AWAITS_WORK, true},
    {"TCPTransport", "handleMessages", AWAITS_WORK, false},
    /* The JDK's own threads. */
    {"Reference", "waitForReferencePendingList", AWAITS_WORK, true},
    {"VirtualThread", "takeVirtualThreadListToUnblock", AWAITS_WORK, true},
    {"", "waitForProcessExit*", AWAITS_WORK, true},
    {"ProcessImpl", "waitFor*", AWAITS_WORK, false},
    {"LinuxWatchService", "poll", AWAITS_WORK, true},
    {"WindowsNativeDispatcher", "GetQueuedCompletionStatus*", AWAITS_WORK, true},
    {"XToolkit", "waitForEvents", AWAITS_WORK, true},
    {"WToolkit", "eventLoop", AWAITS_WORK, true},
    {"GtkApplication", "_runLoop", AWAITS_WORK, true},
    {"ResolverConfigurationImpl", "notifyAddrChange0", AWAITS_WORK, true},
    /* The thread that takes a dump of its own JVM. */
    {"Thread", "dumpThreads", AWAITS_WORK, true},
    {"ThreadImpl", "dumpThreads0", AWAITS_WORK, true},
    {"ThreadDumper", "dumpThreads*", AWAITS_WORK, false},
};

static meaning meaning_of(sm_bytes owner, sm_bytes method, bool is_leaf)
{
    const sm_bytes type = sm_bytes_from(owner, sm_bytes_find_last(owner, '.') + 1);
    for (const struct rule *rule = rules; rule < rules + SM_COUNT_OF(rules); rule++) {
        sm_bytes wanted = sm_bytes_of(rule->method);
        const bool is_prefix = sm_bytes_drop(&wanted, "*");
        if ((is_leaf || !rule->is_leaf_only) && (!*rule->type || sm_bytes_is(type, rule->type)) &&
            sm_bytes_equal(is_prefix ? sm_bytes_head(method, wanted.size) : method, wanted))
            return rule->meaning;
    }
    return NOTHING;
}

/* Reads the innermost Java frame, and its callers for as long as all are the JDK's. */
static meaning read_frames(const sm_stacks *stacks, uint32_t stack)
{
    meaning found = NOTHING;
    int seen = 0;
    for (; stack != SM_ROOT && seen < FRAMES_LOOKED_AT; stack = stacks->nodes.items[stack].parent) {
        const sm_frame *frame = &stacks->frames.items[stacks->nodes.items[stack].frame];
        const sm_function *function = &stacks->functions.items[frame->function];
        const sm_bytes owner = sm_stacks_text(stacks, function->owner);
        if (function->code != SM_CODE_JAVA)
            continue;
        /* Without its kind, which would make a native method of the JDK's count as native code. */
        const sm_frame bare = {.function = frame->function};
        const bool is_jdk = sm_frame_category(stacks, &bare) == SM_CATEGORY_JDK;
        if (seen > 0 && !is_jdk)
            break;
        const meaning own = meaning_of(owner, sm_stacks_text(stacks, function->name), seen++ == 0);
        found = own > found ? own : found;
        if (!is_jdk)
            break;
    }
    return found;
}

bool sm_is_idle(const sm_stacks *stacks, uint32_t stack, uint32_t state)
{
    const sm_bytes name = sm_stacks_text(stacks, state);
    if (sm_bytes_is(name, "BLOCKED"))
        return false;
    const meaning found = read_frames(stacks, stack);
    return found == NOTHING ? sm_bytes_ends(name, "WAITING") : found != WANTS_LOCK;
}
