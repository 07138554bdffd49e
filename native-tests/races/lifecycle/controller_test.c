/* Tools that subscribe, change, dump and leave all at once, through the real control socket. This
 * covers the listener, the request threads, the controller, the recording with its writer thread,
 * the replacing of walkers, the status, and the threads that call the JVM. */
#include "agent/base/clock.h"
#include "agent/base/health.h"
#include "agent/control/listener.h"
#include "agent/lifecycle/controller.h"
#include "agent/lifecycle/defaults.h"
#include "agent/unwind/walk.h"
#include "common/jfr/header.h"
#include "native-tests/races/fake_jvm.h"
#include "native-tests/races/racing.h"
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

enum { ROUNDS = 12 };

#define WRAPS(name) __asm__("__wrap_" #name)

/* These would need more of a JVM than the fake has. */
bool fake_await(struct error *err) WRAPS(jvm_connection_await);
JNIEnv *fake_attach(const char *name, struct error *err) WRAPS(jvm_connection_attach);
void skip_events(void) WRAPS(jvmti_events_enable);
void skip_event(void) WRAPS(jvm_set_event);
void skip_method_ids(void) WRAPS(method_ids_make_all);
void skip_clients(void) WRAPS(java_clients_find);
void skip_java_threads(void) WRAPS(thread_discovery_add_java_threads);
__typeof__(walk_interrupted) fake_walk WRAPS(walk_interrupted);

bool fake_await(struct error *err) { return err != NULL; }
JNIEnv *fake_attach(const char *name, struct error *err) { return (void)name, (void)err, fake_jni; }
void skip_events(void) {}
void skip_event(void) {}
void skip_method_ids(void) {}
void skip_clients(void) {}
void skip_java_threads(void) {}

/* It writes to the walker, so the sanitizer sees a walker that is replaced while it is in use. */
struct walk_result fake_walk(struct walker *walker, uintptr_t thread, const ucontext_t *context) {
    (void)thread, (void)context;
    uint64_t *frame = (uint64_t *)walker;
    *frame = frame_make(KIND_MARKER, MARKER_UNKNOWN);
    return (struct walk_result){frame, 1, .vm_tag = VM_NATIVE, .flaw = MARKER_NONE};
}

static char folder[] = "/tmp/sampler-race-XXXXXX";

/* Returns the connection after the reply. *is_refused tells whether that was an error. */
static int request(const char *verb, const char *value, bool *is_refused) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s/" CONTROL_PREFIX "%d", folder,
             getpid());
    struct buffer message = {0}, reply = {0};
    int connection = socket(AF_UNIX, SOCK_STREAM, 0);
    control_put(&message, verb, value);
    bool has_reply = connect(connection, (struct sockaddr *)&address, sizeof address) == 0 &&
                     control_send(connection, &message) && control_receive(connection, &reply);
    expect(has_reply);
    *is_refused = !has_reply || control_find(&reply, "error");
    buffer_free(&message);
    buffer_free(&reply);
    return connection;
}

/* Reads until the agent closes the connection. Returns whether the last chunk came whole. */
static bool read_to_end(int connection) {
    uint8_t header[CHUNK_HEADER_SIZE] = {0}, rest[4096];
    uint64_t left = 0;
    while (!left && recv(connection, header, sizeof header, MSG_WAITALL) == sizeof header) {
        left = jfr_header_number(header, HEADER_CHUNK_SIZE) - sizeof header;
        for (ssize_t count = 1; left && count > 0; left -= count > 0 ? (uint64_t)count : 0)
            count = recv(connection, rest, left < sizeof rest ? left : sizeof rest, 0);
    }
    close(connection);
    return !left && header[HEADER_FLAGS] & CHUNK_IS_LAST;
}

static void use_cpu(void) {
    for (int64_t end = now_cpu(0) + 10 * MILLISECOND; now_cpu(0) < end;) {
    }
}

static void act_as_tool(unsigned racer) {
    static const char *const options[] = {"native=1ms,depth=8,flush=10ms", "native=9ms,alloc=1mb",
                                          "native=4ms,depth=3000,thread=*race*,slow=1s"};
    for (unsigned round = 0; round < ROUNDS; round++) {
        bool is_refused;
        int connection = request("record", options[(racer + round) % 3], &is_refused);
        expect(!is_refused);
        use_cpu();
        close(request("status", "", &is_refused));
        if (round % 4 == racer) {
            close(connection);
        } else {
            shutdown(connection, SHUT_WR);
            expect(read_to_end(connection));
        }
    }
}

TEST(each_tool_gets_its_last_chunk_while_others_and_the_jvms_own_recording_come_and_go) {
    struct options defaults;
    struct error err;
    bool is_refused;
    fake_jvm_start();
    options_init(&defaults);
    assert_true(options_parse(&defaults, "counters=off,timer=posix", &err));
    defaults_set(&defaults);
    assert_true(mkdtemp(folder) && listener_open(folder, &err));

    race_begin(act_as_tool);
    while (race_goes_on()) {
        close(request("start", "ring=on,native=5ms", &is_refused));
        assert_false(is_refused);
        use_cpu();
        close(request("set", "native=2ms,alloc=2mb", &is_refused));
        assert_false(is_refused);
        assert_true(read_to_end(request("dump", "0", &is_refused)));
        close(request("stop", "", &is_refused));
        assert_false(is_refused);
        use_cpu();
    }
    race_end();
    controller_shut_down();
    listener_close();
    assert_int_equal(rmdir(folder), 0);
    assert_true(health_get(HEALTH_samples) > 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(
            each_tool_gets_its_last_chunk_while_others_and_the_jvms_own_recording_come_and_go),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
