#include "analysis/runs/student.h"

#include <math.h>

/* The chance of a value above `t`. For whole degrees of freedom, the integral is a finite series in
 * the cosine of an angle. */
static double tail(double t, size_t freedom)
{
    if (freedom == 0)
        return erfc(t / M_SQRT2) / 2;
    const double angle = atan(t / sqrt((double)freedom));
    const double cosine = cos(angle);
    const size_t odd = freedom % 2;
    double term = odd ? cosine : 1;
    double sum = 0;
    for (size_t power = odd; power + 2 <= freedom; power += 2) {
        sum += term;
        term *= cosine * cosine * (double)(power + 1) / (double)(power + 2);
    }
    const double within = odd ? (angle + sin(angle) * sum) / M_PI_2 : sin(angle) * sum;
    return (1 - within) / 2;
}

double sm_student_critical(double chance, size_t freedom)
{
    enum { HALVINGS = 64 };
    double low = 0;
    double high = 1e9;
    for (int i = 0; i < HALVINGS; i++) {
        const double middle = (low + high) / 2;
        if (tail(middle, freedom) > chance)
            low = middle;
        else
            high = middle;
    }
    return high;
}
