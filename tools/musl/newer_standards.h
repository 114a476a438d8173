/* The functions that the converter takes from standards after POSIX.1-2008. musl has them, but its
 * headers declare them only together with its extensions. */
#include <stddef.h>

/* POSIX.1-2024 */
void *memmem(const void *, size_t, const void *, size_t);
int mkostemp(char *, int);
void qsort_r(void *, size_t, size_t, int (*)(const void *, const void *, void *), void *);

/* C23 */
struct tm;
long timegm(struct tm *);
