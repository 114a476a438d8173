/* What the readers of jcmd's output share. */
#ifndef SM_READERS_INCIDENT_JCMD_H
#define SM_READERS_INCIDENT_JCMD_H

#include "model/sink.h"

/* Notes the process id if the trimmed line is the "1234:" that jcmd prints first. */
static inline void sm_note_jcmd_pid(sm_sink *out, sm_bytes line)
{
    int64_t pid;
    if (sm_bytes_drop(&line, ":") && sm_parse_int(line, &pid) && pid > 0)
        sm_sink_jvm(out)->pid = pid;
}

#endif
