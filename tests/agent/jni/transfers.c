/* Native code that reads and writes, for Calls.java. It expects only signals of its own. */
#include <errno.h>
#include <fcntl.h>
#include <jni.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

enum { LARGE = 1 << 20, PART_COUNT = 8, WAYS = 5, ROUNDS = 4 };

static char figures[256], bytes[LARGE];
static int ends[2];
static unsigned seed = 1;
static long received, wrong;

static int64_t now_ms(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000 + time.tv_nsec / 1000000;
}

static void *drain_slowly(void *unused)
{
    static char piece[LARGE / 4];
    for (long count; (count = read(ends[1], piece, sizeof piece)) > 0; usleep(2000)) {
        for (long i = 0; i < count; i++)
            wrong += piece[i] != bytes[received++ % LARGE];
    }
    return unused;
}

/* Parts of random sizes, of which some are empty. */
static void divide(struct iovec parts[PART_COUNT])
{
    size_t done = 0;
    for (int i = 0; i < PART_COUNT; i++) {
        const size_t size = rand_r(&seed) % 4 ? (size_t)rand_r(&seed) % (LARGE / PART_COUNT) : 0;
        parts[i] = (struct iovec){bytes + done, i == PART_COUNT - 1 ? LARGE - done : size};
        done += size;
    }
}

static long write_in_way(int way)
{
    struct iovec parts[PART_COUNT];
    divide(parts);
    const struct msghdr message = {.msg_iov = parts, .msg_iovlen = PART_COUNT};
    switch (way) {
    case 0:
        return write(ends[0], bytes, LARGE);
    case 1:
        return send(ends[0], bytes, LARGE, MSG_NOSIGNAL);
    case 2:
        return sendto(ends[0], bytes, LARGE, 0, NULL, 0);
    case 3:
        return writev(ends[0], parts, PART_COUNT);
    default:
        return sendmsg(ends[0], &message, MSG_NOSIGNAL);
    }
}

/* How many writes were short, how many bytes are missing, and how many are wrong. */
static void write_much(void)
{
    for (int i = 0; i < LARGE; i++)
        bytes[i] = (char)(rand_r(&seed) >> 8);
    pthread_t reader;
    pthread_create(&reader, NULL, drain_slowly, NULL);
    int cut = 0;
    for (int i = 0; i < WAYS * ROUNDS; i++)
        cut += write_in_way(i % WAYS) != LARGE;
    close(ends[0]);
    pthread_join(reader, NULL);
    const long missing = (long)WAYS * ROUNDS * LARGE - received;
    snprintf(figures, sizeof figures, "%d %ld %ld", cut, missing, wrong);
}

/* How many transfers with a timeout ended otherwise, or sooner. */
static void time_out(void)
{
    const struct timeval timeout = {.tv_usec = 30000};
    setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof timeout);
    setsockopt(ends[0], SOL_SOCKET, SO_SNDTIMEO, &timeout, sizeof timeout);
    int odd = write(ends[0], bytes, LARGE) == LARGE;
    for (int i = 0; i < 10; i++) {
        const int64_t start = now_ms();
        const long result = i % 2 ? recv(ends[0], bytes, 1, 0) : write(ends[0], bytes, LARGE);
        odd += result >= 0 || errno != EAGAIN || now_ms() - start < 20;
    }
    snprintf(figures, sizeof figures, "%d", odd);
}

static void *answer_late(void *unused)
{
    for (int i = 0; i < ROUNDS; i++) {
        usleep(20000);
        send(ends[1], bytes, 1, 0);
    }
    return unused;
}

/* How many reads were short, or left an errno. */
static void read_much(void)
{
    const int device = open("/dev/urandom", O_RDONLY);
    const struct timeval timeout = {.tv_sec = 60};
    setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof timeout);
    pthread_t writer;
    pthread_create(&writer, NULL, answer_late, NULL);
    int odd = 0;
    errno = 0;
    for (int i = 0; i < ROUNDS; i++)
        odd += recv(ends[0], bytes, 1, 0) != 1 || errno != 0;
    for (int i = 0; i < ROUNDS; i++)
        odd += read(device, bytes, LARGE) != LARGE || errno != 0;
    pthread_join(writer, NULL);
    snprintf(figures, sizeof figures, "%d", odd);
}

static _Atomic bool is_done;

static void on_signal(int number)
{
    (void)number;
}

static void *interrupt(void *thread)
{
    while (!is_done) {
        usleep(50000);
        pthread_kill(*(pthread_t *)thread, SIGUSR1);
    }
    return NULL;
}

/* Whether the program's own signal ends a write, a read and a wait that would never end. */
static void be_interrupted(void)
{
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = on_signal}, NULL);
    pthread_t self = pthread_self(), other;
    pthread_create(&other, NULL, interrupt, &self);
    const bool ends_write = write(ends[0], bytes, LARGE) < LARGE;
    const bool ends_read = read(ends[0], bytes, 1) < 0 && errno == EINTR;
    const bool ends_wait = poll(NULL, 0, -1) < 0 && errno == EINTR;
    is_done = true;
    pthread_join(other, NULL);
    snprintf(figures, sizeof figures, "%d %d %d", ends_write, ends_read, ends_wait);
}

JNIEXPORT jstring JNICALL Java_Calls_run(JNIEnv *jni, jclass type, jstring scene, jstring route);

JNIEXPORT jstring JNICALL Java_Calls_run(JNIEnv *jni, jclass type, jstring scene, jstring route)
{
    (void)type, (void)route;
    const char *name = (*jni)->GetStringUTFChars(jni, scene, NULL);
    socketpair(AF_UNIX, SOCK_STREAM, 0, ends);
    if (strcmp(name, "writes") == 0)
        write_much();
    else if (strcmp(name, "reads") == 0)
        read_much();
    else if (strcmp(name, "timeouts") == 0)
        time_out();
    else
        be_interrupted();
    return (*jni)->NewStringUTF(jni, figures);
}
