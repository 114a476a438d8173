/* Student's t distribution. With 0 degrees of freedom, it is the normal distribution. */
#ifndef SM_ANALYSIS_RUNS_STUDENT_H
#define SM_ANALYSIS_RUNS_STUDENT_H

#include <stddef.h>

/* The value that is exceeded with this chance, which must be below a half. */
double sm_student_critical(double chance, size_t freedom);

#endif
