/* The `set` functions of the option table, each with the type of its field. */
#ifndef SM_CLI_OPTIONS_VALUES_H
#define SM_CLI_OPTIONS_VALUES_H

#include "base/error.h"
#include "base/memory.h"

typedef sm_status sm_setter(void *field, const char *value, sm_error *err);

sm_setter sm_set_flag;              /* bool */
sm_setter sm_set_text;              /* const char * */
sm_setter sm_add_text;              /* sm_texts */
sm_setter sm_set_positive_duration; /* int64_t nanoseconds */
sm_setter sm_set_rows;              /* size_t */
sm_setter sm_set_width;             /* sm_picture_options */
sm_setter sm_set_core_count;        /* int */
sm_setter sm_set_min_width;         /* sm_picture_options */
sm_setter sm_set_bound;             /* sm_bound */
sm_setter sm_add_offset;            /* sm_time_options */
sm_setter sm_add_pattern;           /* sm_patterns */
sm_setter sm_add_states;            /* sm_texts */
sm_setter sm_set_format;            /* const char *: a writer's name */
sm_setter sm_set_table;             /* const char *: a section's table */
sm_setter sm_set_idle;              /* sm_idle_choice */
sm_setter sm_set_basis;             /* sm_basis */
sm_setter sm_set_reader;            /* const sm_reader * */
sm_setter sm_set_limit;             /* none: it sets sm_limits */

/* The words that a setter takes; none if it takes any. The caller releases it. */
sm_texts sm_choices_of(sm_setter *set);

#endif
