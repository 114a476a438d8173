/* A thread as a JSON object: jcmd's, or JMX's ThreadInfo as Spring Boot's actuator gives it. */
#ifndef SM_READERS_DUMPS_JSON_THREADS_H
#define SM_READERS_DUMPS_JSON_THREADS_H

#include "readers/dumps/dump.h"

#include <jansson.h>

sm_status sm_dump_add_json_thread(sm_dump *dump, const json_t *thread, sm_position where,
                                  sm_error *err);

#endif
