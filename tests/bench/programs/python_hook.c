/* The least that a profiler of Python can do: count the interpreter's events. */
void PyEval_SetProfile(int (*hook)(void *, void *, int, void *), void *own);

enum { EVENT_KINDS = 8 };

long events[EVENT_KINDS];

static int count(void *own, void *frame, int event, void *argument)
{
    (void)own, (void)frame, (void)argument;
    events[event % EVENT_KINDS]++;
    return 0;
}

void start(void)
{
    PyEval_SetProfile(count, 0);
}
