/* Whenever a process is killed, its record holds exactly the calls that it had completed. */
#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "runtime/core/process.h"
#include "tests/unit/listing.h"
#include "tests/unit/recording.h"

enum { KILLS = 50, MAX_STREAMS = 3, CALL_WORK = 8 };
enum { MAX_FUSE_NS = 300 * 1000, FILE_LIMIT = 128 * 1024 };

#define DECOY "decoy"

struct scenario {
    const char *settings;
    guint sites, most_calls_before_fuse;
    guint threads; /* besides the first */
    bool polls, forks, closes_descriptors, limits_files;
    bool has_gaps;
};

/* A thread's calls, and its own account of how far it came, in memory that outlives it. */
struct stream {
    const struct scenario *scenario;
    guint64 seed;
    _Atomic guint64 entered, leaving, completed;
    sem_t has_begun;
};

struct trial {
    guint64 calls_before_fuse;
    long fuse_ns; /* 0 for a kill inside a call, which chance alone may not bring */
    struct stream streams[MAX_STREAMS];
};

/* All but a poll carry their own number, by which they are known after a gap. */
static struct mock_call planned(const struct stream *stream, guint64 number)
{
    guint64 random = taut_tag_weight((gint64)(stream->seed + number)) >> 8;

    if (stream->scenario->polls && random % 8)
        return (struct mock_call){.region = random & 8 ? MOCK_TEST : MOCK_IPROBE, .peer = -1};
    return (struct mock_call){
        .region = random & 16 ? MOCK_SEND : MOCK_RECV,
        .site = 1 + (random >> 8) % stream->scenario->sites,
        .peer = TAUT_NO_PEER,
        .bytes = (random >> 32) % 4096,
        .tag = (gint64)number,
    };
}

static void take_descriptor(void)
{
    int decoy = open(DECOY, O_WRONLY);

    dup2(decoy, taut_process.file.fd);
    close(decoy);
}

static void make_calls(struct stream *stream, guint64 until)
{
    for (guint64 number = stream->completed; number < until; number++) {
        struct mock_call call = planned(stream, number);

        if (stream->scenario->closes_descriptors && number % 1000 == 0)
            take_descriptor();
        mock_enter(&call);
        atomic_store_explicit(&stream->entered, number + 1, memory_order_release);
        for (volatile int work = 0; work < CALL_WORK; work++)
            continue;
        atomic_store_explicit(&stream->leaving, number + 1, memory_order_release);
        mock_leave(&call);
        atomic_store_explicit(&stream->completed, number + 1, memory_order_release);
    }
}

static void *run_thread(void *data)
{
    struct stream *stream = data;

    make_calls(stream, 1);
    sem_post(&stream->has_begun);
    make_calls(stream, G_MAXUINT64);
    return NULL;
}

/* The kernel sends the signal, so its moment does not depend on when the test is scheduled. */
static void light_fuse(long ns)
{
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGKILL};
    int timer;

    if (syscall(SYS_timer_create, CLOCK_MONOTONIC, &event, &timer) != 0 ||
        syscall(SYS_timer_settime, timer, 0, &(struct itimerspec){.it_value.tv_nsec = ns}, NULL))
        _exit(1);
}

static void die_in_call(struct stream *stream)
{
    struct mock_call call = planned(stream, stream->completed);

    mock_enter(&call);
    stream->entered++;
    raise(SIGKILL);
}

static void run_until_killed(int rank, void *data)
{
    struct trial *trial = data;
    struct stream *stream = trial->streams;
    const struct scenario *scenario = stream->scenario;

    if (scenario->limits_files) {
        dup2(creat(RANK_STDERR, 0600), STDERR_FILENO);
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){FILE_LIMIT, FILE_LIMIT});
    }
    make_calls(stream, trial->calls_before_fuse);
    if (scenario->forks && fork() == 0) {
        mock_init(rank, 1, false);
        make_calls(++stream, 1);
    }
    for (guint i = 1; i <= scenario->threads; i++) {
        sem_init(&stream[i].has_begun, 0, 0);
        pthread_create(&(pthread_t){0}, NULL, run_thread, &stream[i]);
        sem_wait(&stream[i].has_begun);
    }
    if (!trial->fuse_ns)
        die_in_call(stream);
    light_fuse(trial->fuse_ns);
    make_calls(stream, G_MAXUINT64);
}

/* Returns the number of calls, which the stream knows only to within the one it was leaving. */
static guint64 check_profile(const struct run *run, const struct thread *thread,
                             const struct stream *stream)
{
    static const enum mock_region used[] = {MOCK_SEND, MOCK_RECV, MOCK_TEST, MOCK_IPROBE};
    struct row found[MOCK_REGION_END], wanted[MOCK_REGION_END] = {0};
    guint64 count = 0;

    for (gsize i = 0; i < G_N_ELEMENTS(used); i++) {
        found[used[i]] = total_of(run, thread, mock_names[used[i]]);
        count += found[used[i]].calls;
    }
    assert_in_range(count, stream->completed, stream->leaving);
    for (guint64 number = 0; number < count; number++) {
        struct mock_call call = planned(stream, number);

        wanted[call.region].calls++;
        wanted[call.region].sent += call.bytes;
    }
    for (gsize i = 0; i < G_N_ELEMENTS(used); i++) {
        assert_int_equal(found[used[i]].calls, wanted[used[i]].calls);
        assert_int_equal(found[used[i]].sent + found[used[i]].received, wanted[used[i]].sent);
    }
    return count;
}

static void check_call(const struct run *run, const struct call *call, struct mock_call wanted)
{
    assert_string_equal(run_region(run, call->region)->name, mock_names[wanted.region]);
    assert_int_equal(call->detail, wanted.tag);
    if (call->form != CALL_UNFINISHED)
        assert_int_equal(call->bytes, wanted.bytes);
}

/* Returns the number of the call after the run of polls. */
static guint64 check_polls(const struct run *run, const struct call *call,
                           const struct stream *stream, guint64 first)
{
    guint64 end = first;

    for (guint i = 0; i < call->poll_count; i++)
        end += call->polls[i].calls;
    for (guint i = 0; i < call->poll_count; i++) {
        guint64 calls = 0;

        for (guint64 number = first; number < end; number++)
            calls += g_str_equal(run_region(run, call->polls[i].region)->name,
                                 mock_names[planned(stream, number).region]);
        assert_int_equal(call->polls[i].calls, calls);
    }
    return end;
}

struct findings {
    guint gaps, open_calls, polling_runs;
};

static void check_trace(const struct run *run, const struct thread *thread,
                        const struct stream *stream, guint64 count, struct findings *findings)
{
    struct decoder decoder;
    const struct call *call = &decoder.call;
    bool is_after_gap = false, shows_open_call = false, ends_in_polls = false;
    guint64 next = 0;

    decoder_init(&decoder, run, thread);
    while (decoder_next(&decoder)) {
        if (call->region == REGION_NOT_TRACED) {
            is_after_gap = true;
            findings->gaps++;
        } else if (run_region(run, call->region)->role == REGION_OVERHEAD) {
            continue;
        } else if (call->form == CALL_UNFINISHED) {
            check_call(run, call, planned(stream, count));
            shows_open_call = true;
        } else if (call->form == CALL_POLLING) {
            next = check_polls(run, call, stream, next);
            ends_in_polls = true;
            findings->polling_runs++;
        } else {
            if (is_after_gap) {
                assert_true((guint64)call->detail >= next);
                next = (guint64)call->detail;
            }
            check_call(run, call, planned(stream, next++));
            is_after_gap = ends_in_polls = false;
        }
    }
    assert_false(decoder.met_damage);
    decoder_clear(&decoder);
    /* A run of polls is updated in place, before the commit word: it may count the open one. */
    if (!is_after_gap)
        assert_in_range(next, count, count + (ends_in_polls && shows_open_call));
    if (stream->entered > stream->leaving)
        assert_true(shows_open_call);
    findings->open_calls += shows_open_call;
}

static void survives_kills(void **state)
{
    const struct scenario *scenario = *state;
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    struct trial *trial =
        mmap(NULL, sizeof *trial, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    struct findings findings = {0};

    put_file(DECOY, "");
    for (int kill = 0; kill < KILLS; kill++) {
        trial->calls_before_fuse = g_rand_int_range(random, 1, scenario->most_calls_before_fuse);
        trial->fuse_ns = kill ? g_rand_int_range(random, 1, MAX_FUSE_NS) : 0;
        for (int i = 0; i < MAX_STREAMS; i++)
            trial->streams[i] = (struct stream){.scenario = scenario, .seed = g_rand_int(random)};
        assert_int_equal(record(&(struct recording){1, run_until_killed, trial, scenario->settings,
                                                    .has_real_clock = true}),
                         SIGKILL);
        if (kill % 2)
            pack_results();

        g_autoptr(Run) run = open_results();

        assert_false(run->is_damaged);
        assert_int_equal(run->threads->len, 1 + scenario->threads + scenario->forks);
        for (guint i = 0; i < run->threads->len; i++) {
            const struct thread *thread = run->threads->pdata[i];
            const struct stream *stream = &trial->streams[i];

            assert_true(thread->is_whole);
            assert_int_equal(thread->process->ending, ENDING_SIGNAL);
            check_trace(run, thread, stream, check_profile(run, thread, stream), &findings);
        }
    }
    assert_true(findings.open_calls > 0);
    assert_int_equal(findings.gaps > 0, scenario->has_gaps);
    assert_int_equal(findings.polling_runs > 0, scenario->polls);
    munmap(trial, sizeof *trial);

    g_autofree char *decoy = read_text(DECOY);

    assert_string_equal(decoy, "");
}

#define SCENARIO(title, ...)                                                                       \
    {                                                                                              \
        title, survives_kills, NULL, NULL, &(struct scenario)                                      \
        {                                                                                          \
            __VA_ARGS__                                                                            \
        }                                                                                          \
    }

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCENARIO("plain", "", 3, 8000, .polls = false),
        SCENARIO("growing_profile", "", 5000, 1500, .polls = false),
        SCENARIO("small_budget", "rank_budget=150000", 3, 30000, .has_gaps = true),
        SCENARIO("folded_polls", "", 3, 8000, .polls = true),
        SCENARIO("threads", "", 3, 4000, .threads = 2),
        SCENARIO("fork", "", 3, 4000, .forks = true),
        SCENARIO("closed_descriptors", "", 3, 12000, .closes_descriptors = true),
        SCENARIO("file_size_limit", "", 3, 30000, .limits_files = true, .has_gaps = true),
    };

    return run_record_tests(tests);
}
