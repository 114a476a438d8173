#include "analysis/runs/student.h"
#include "tests/support/support.h"

#include <math.h>

/* From printed tables of the distribution. */
static void critical_values_are_the_published_ones(void **state)
{
    (void)state;
    static const struct {
        double chance;
        size_t freedom;
        double value;
    } rows[] = {{0.025, 0, 1.960},  {0.0005, 0, 3.291}, {0.025, 1, 12.706}, {0.01, 2, 6.965},
                {0.001, 3, 10.215}, {0.05, 4, 2.132},   {0.005, 7, 3.499},  {0.0005, 8, 5.041},
                {0.01, 29, 2.462},  {0.025, 120, 1.980}};
    for (size_t i = 0; i < SM_COUNT_OF(rows); i++)
        assert_true(fabs(sm_student_critical(rows[i].chance, rows[i].freedom) - rows[i].value) <
                    0.001);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(critical_values_are_the_published_ones)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
