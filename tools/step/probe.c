#include "tools/step/probe.h"

#include <arpa/inet.h>
#include <glib.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "runtime/record/clock.h"
#include "spank/protocol.h"

/* A task waits for the opening probe, so a firewall may cost it two silences and no more. */
enum { ROUND_TRIPS = 32, SILENCE_MS = 50, MAX_SILENCES = 2, PATIENCE_MS = 200 };

struct responder {
    int socket;
    struct sockaddr_in address;
    uint64_t token;
};

/* Not connected, since a host with several addresses may answer from another. */
static bool responder_open(struct responder *responder, const char *host, const char *address)
{
    char *rest;

    responder->address = (struct sockaddr_in){
        .sin_family = AF_INET, .sin_port = htons(g_ascii_strtoull(address, &rest, 10))};
    if (*rest != ':' || inet_pton(AF_INET, host, &responder->address.sin_addr) != 1)
        return false;
    responder->token = g_ascii_strtoull(rest + 1, NULL, 10);
    responder->socket = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    if (responder->socket < 0)
        return false;
    /* Makes a dead srun known at once. */
    setsockopt(responder->socket, IPPROTO_IP, IP_RECVERR, &(int){1}, sizeof(int));
    return true;
}

/* Returns the reference time, or 0. Late answers to earlier probes are passed over. */
static uint64_t ask(const struct responder *responder, uint64_t number)
{
    struct clock_probe probe = {.token = responder->token, .number = number};
    gint64 deadline = g_get_monotonic_time() + SILENCE_MS * 1000;

    if (sendto(responder->socket, &probe, sizeof probe, MSG_DONTWAIT,
               (const struct sockaddr *)&responder->address, sizeof responder->address) < 0)
        return 0;
    while (g_get_monotonic_time() < deadline &&
           poll(&(struct pollfd){.fd = responder->socket, .events = POLLIN}, 1, SILENCE_MS) > 0) {
        ssize_t size = recv(responder->socket, &probe, sizeof probe, MSG_DONTWAIT);

        if (size < 0)
            break;
        if (size == sizeof probe && probe.token == responder->token && probe.number == number)
            return probe.reference_ns;
    }
    return 0;
}

static uint64_t middle(uint64_t before, uint64_t after)
{
    return before + (after - before) / 2;
}

struct taut_clock_sample probe_clock(const char *host, const char *address)
{
    struct responder responder;

    taut_clock_init();

    struct taut_clock_sample best = taut_clock_sample();
    gint64 deadline = g_get_monotonic_time() + PATIENCE_MS * 1000;

    if (!responder_open(&responder, host, address))
        return best;
    for (int trip = 0, silences = 0;
         trip < ROUND_TRIPS && silences < MAX_SILENCES && g_get_monotonic_time() < deadline;
         trip++) {
        struct taut_clock_sample before = taut_clock_sample();
        uint64_t reference = ask(&responder, trip);
        struct taut_clock_sample after = taut_clock_sample();
        uint64_t round_trip = after.monotonic_ns - before.monotonic_ns;

        if (!reference || round_trip > UINT32_MAX) {
            silences++;
        } else if (!best.reference_ns || round_trip < best.round_trip_ns) {
            best.ticks = middle(before.ticks, after.ticks);
            best.monotonic_ns = middle(before.monotonic_ns, after.monotonic_ns);
            best.realtime_ns = before.realtime_ns + round_trip / 2;
            best.reference_ns = reference;
            best.round_trip_ns = round_trip;
        }
    }
    close(responder.socket);
    return best;
}
