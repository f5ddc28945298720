/* Marks used wrongly. */
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <taut.h>

int main(void)
{
    char name[32];

    errno = EDOM;
    for (int i = 0; i < 300; i++) {
        taut_begin("outer");
        taut_begin("forgotten");
        taut_end("outer");
        taut_end("stranger");
    }
    taut_begin(NULL);
    taut_end(NULL);
    taut_value(NULL, 1);
    taut_value("ratio", NAN);
    taut_metadata(NULL, NULL);
    taut_parameter("orphan", 1);
    taut_enter(123456789);
    taut_leave(taut_counter("ratio"));
    taut_record(taut_region("outer"), 1);
    for (int i = 0; i < 40000; i++) {
        sprintf(name, "name %d", i);
        taut_begin(name);
        taut_end(name);
    }
    taut_begin("outer");
    puts(errno == EDOM ? "unharmed" : "errno has changed");
    return 3;
}
