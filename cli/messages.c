#include "cli/messages.h"

#include "base/text/utf8.h"
#include "cli/commands/command.h"

#include <signal.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#define FIRST_PROGRESS_AFTER (300 * SM_MILLISECOND)
#define PROGRESS_EVERY (100 * SM_MILLISECOND)
#define ERASE_LINE "\r\033[K"

enum { BAR_WIDTH = 24, NAME_WIDTH = 28 };

static bool is_quiet;
static volatile sig_atomic_t shows_progress;

void sm_be_quiet(void)
{
    is_quiet = true;
}

void sm_clear_progress(void)
{
    if (shows_progress)
        shows_progress = write(STDERR_FILENO, ERASE_LINE, sizeof ERASE_LINE - 1) < 0;
}

static void print(const char *label, sm_bytes message)
{
    sm_buffer line = {0};
    sm_utf8_add_printable(&line, message);
    sm_clear_progress();
    fprintf(stderr, "stackmill: %s%s\n", label, sm_buffer_text(&line));
    sm_buffer_free(&line);
}

SM_PRINTF(2, 0) static void print_unless_quiet(const char *label, const char *format, va_list list)
{
    sm_buffer message = {0};
    sm_buffer_vprintf(&message, format, list);
    if (!is_quiet)
        print(label, sm_buffer_bytes(&message));
    sm_buffer_free(&message);
}

int sm_report_error(const sm_error *err)
{
    print("error: ", sm_bytes_of(err->message));
    return SM_EXIT_ERROR;
}

void sm_warn(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_unless_quiet("warning: ", format, arguments);
    va_end(arguments);
}

void sm_note(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_unless_quiet("", format, arguments);
    va_end(arguments);
}

static bool is_progress_due(void)
{
    static int64_t due; /* 0 before the first call, INT64_MAX if there is no terminal */
    if (due == INT64_MAX)
        return false;
    struct timespec clock;
    clock_gettime(CLOCK_MONOTONIC, &clock);
    const int64_t now = clock.tv_sec * SM_SECOND + clock.tv_nsec;
    if (due == 0) {
        const char *terminal = getenv("TERM");
        const bool can_draw = isatty(STDERR_FILENO) && !(terminal && strcmp(terminal, "dumb") == 0);
        due = can_draw && !is_quiet ? now + FIRST_PROGRESS_AFTER : INT64_MAX;
    }
    if (now < due)
        return false;
    due = now + PROGRESS_EVERY;
    return true;
}

void sm_show_progress(const char *path, int64_t done, int64_t size)
{
    if (!is_progress_due())
        return;
    const char *slash = strrchr(path, '/');
    sm_buffer line = {0};
    sm_buffer_add_text(&line, ERASE_LINE);
    sm_utf8_add_printable(&line, sm_utf8_head(sm_bytes_of(slash ? slash + 1 : path), NAME_WIDTH));
    if (size > 0) {
        const double percent = sm_percent(done, size);
        sm_buffer_add_text(&line, " [");
        for (int i = 0; i < BAR_WIDTH; i++)
            sm_buffer_add_char(&line, i < (int)(percent * BAR_WIDTH / 100) ? '#' : '.');
        sm_buffer_printf(&line, "] %3d%% of", (int)percent);
    }
    sm_buffer_printf(&line, " %s", sm_format_size(size > 0 ? size : done).text);
    shows_progress = true;
    fputs(sm_buffer_text(&line), stderr);
    sm_buffer_free(&line);
}
