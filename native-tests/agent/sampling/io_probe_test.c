/* Real descriptors and threads, on the loopback interface and in the test's folder. */
#include "agent/sampling/io_probe.h"

#include "agent/base/fault_guard.h"
#include "native-tests/agent/scratch.h"
#include <arpa/inet.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/eventfd.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <sys/wait.h>

static int set_up(void **state) {
    io_probe_forget();
    return scratch_enter(state);
}

static int tear_down(void **state) { return scratch_leave(state); }

static const char *name_of(struct io_wait io) {
    return io.target ? io_targets_name(io.target) : "";
}

static struct io_wait probe_descriptor(int fd, bool with_target) {
    struct io_probe probe;
    io_probe_begin_unmounted(&probe, getpid(), fd, with_target);
    return io_probe_finish(&probe);
}

static const char *target_of(int fd) { return name_of(probe_descriptor(fd, true)); }

__attribute__((format(printf, 2, 3))) static void assert_target(int fd, const char *format, ...) {
    char expected[PATH_MAX];
    va_list args;
    va_start(args, format);
    vsnprintf(expected, sizeof expected, format, args);
    va_end(args);
    assert_string_equal(target_of(fd), expected);
}

static struct io_wait probe_call(struct system_call call) {
    struct io_probe probe;
    fault_guard_install(); /* cmocka puts its own handler in front before each test. */
    io_probe_begin(&probe, getpid(), &call, true);
    return io_probe_finish(&probe);
}

struct server {
    int fd;
    unsigned port;
    struct sockaddr_in6 address;
};

/* Listens as the JDK does: with IPv6, also for an address of IPv4. */
static struct server serve(const char *host, int type) {
    struct server server = {socket(AF_INET6, type, 0), .address.sin6_family = AF_INET6};
    inet_pton(AF_INET6, host, &server.address.sin6_addr);
    setsockopt(server.fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    if (bind(server.fd, (struct sockaddr *)&server.address, sizeof server.address) != 0) {
        print_message("this machine has no IPv6 for %s\n", host);
        skip();
    }
    listen(server.fd, 1);
    getsockname(server.fd, (struct sockaddr *)&server.address, &(socklen_t){sizeof server.address});
    server.port = ntohs(server.address.sin6_port);
    return server;
}

static int connect_to(const struct server *server, int type) {
    int fd = socket(AF_INET6, type, 0);
    int result = connect(fd, (const struct sockaddr *)&server->address, sizeof server->address);
    assert_true(result == 0 || errno == EINPROGRESS);
    return fd;
}

#define MAPPED "::ffff:127.0.0.1"

TEST(a_client_has_its_servers_address_and_a_server_no_port_of_a_client) {
    struct server server = serve(MAPPED, SOCK_STREAM);
    assert_target(server.fd, "port %u", server.port);
    assert_target(connect_to(&server, SOCK_STREAM), "127.0.0.1:%u", server.port);
    assert_target(accept(server.fd, NULL, NULL), "client 127.0.0.1 of port %u", server.port);
}

TEST(an_address_of_ipv6_is_in_brackets) {
    struct server server = serve("::1", SOCK_STREAM);
    assert_target(connect_to(&server, SOCK_STREAM), "[::1]:%u", server.port);
}

TEST(a_socket_that_is_still_connecting_has_its_peer) {
    struct server server = serve(MAPPED, SOCK_STREAM);
    int fd = -1;
    for (int beyond_backlog = 0; beyond_backlog < 4; beyond_backlog++)
        fd = connect_to(&server, SOCK_STREAM | SOCK_NONBLOCK);
    assert_int_equal(poll(&(struct pollfd){fd, POLLOUT, 0}, 1, 0), 0);
    assert_target(fd, "127.0.0.1:%u", server.port);
}

TEST(a_reused_number_and_a_reconnected_socket_get_their_new_targets) {
    struct server first = serve(MAPPED, SOCK_STREAM), second = serve(MAPPED, SOCK_STREAM);
    int fd = connect_to(&first, SOCK_STREAM);
    assert_target(fd, "127.0.0.1:%u", first.port);
    dup2(connect_to(&second, SOCK_STREAM), fd);
    assert_target(fd, "127.0.0.1:%u", second.port);

    /* The number is reused between the two steps. */
    struct io_probe probe;
    fd = connect_to(&first, SOCK_STREAM);
    io_probe_begin(&probe, getpid(), &(struct system_call){SYS_read, .arguments = {(uint64_t)fd}},
                   true);
    dup2(connect_to(&second, SOCK_STREAM), fd);
    assert_int_equal(io_probe_finish(&probe).target, 0);

    first = serve(MAPPED, SOCK_DGRAM);
    second = serve(MAPPED, SOCK_DGRAM);
    fd = connect_to(&first, SOCK_DGRAM);
    assert_target(fd, "udp 127.0.0.1:%u", first.port);
    assert_int_equal(connect(fd, (struct sockaddr *)&second.address, sizeof second.address), 0);
    assert_target(fd, "udp 127.0.0.1:%u", second.port);
}

TEST(a_unix_socket_has_its_servers_path_on_both_sides) {
    struct sockaddr_un address = {AF_UNIX, "a b.sock"};
    int server = socket(AF_UNIX, SOCK_STREAM, 0), client = socket(AF_UNIX, SOCK_STREAM, 0), pair[2];
    assert_int_equal(bind(server, (struct sockaddr *)&address, sizeof address) | listen(server, 1) |
                         connect(client, (struct sockaddr *)&address, sizeof address) |
                         socketpair(AF_UNIX, SOCK_STREAM, 0, pair),
                     0);
    assert_target(client, "unix:a b.sock");
    assert_target(accept(server, NULL, NULL), "clients of unix:a b.sock");
    assert_string_equal(target_of(*pair), "");
    address = (struct sockaddr_un){AF_UNIX, "\0abstract"};
    struct system_call call = {SYS_connect,
                               .arguments = {0, (uintptr_t)&address, sizeof(sa_family_t) + 9}};
    assert_string_equal(name_of(probe_call(call)), "unix:@abstract");
}

TEST(each_kind_of_descriptor_is_told_and_has_no_target_unless_asked) {
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    const int kinds[][2] = {{*ends, DESCRIPTOR_PIPE},
                            {socket(AF_UNIX, SOCK_STREAM, 0), DESCRIPTOR_SOCKET},
                            {creat("file", 0600), DESCRIPTOR_FILE},
                            {open("/dev/null", O_RDONLY), DESCRIPTOR_DEVICE},
                            {eventfd(0, 0), DESCRIPTOR_EVENT},
                            {999, DESCRIPTOR_NONE}};
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        assert_int_equal(probe_descriptor(kinds[i][0], false).descriptor, kinds[i][1]);
    assert_int_equal(io_probe_memory(), 0);
}

TEST(poll_has_a_descriptor_only_if_it_waits_for_one_and_a_bad_pointer_does_no_harm) {
    struct pollfd entries[] = {{.fd = -1}, {.fd = eventfd(0, 0)}, {.fd = STDOUT_FILENO}};
    const int kinds[] = {DESCRIPTOR_NONE, DESCRIPTOR_NONE, DESCRIPTOR_EVENT, DESCRIPTOR_SEVERAL};
    for (uint64_t count = 0; count < COUNT_OF(kinds); count++)
        assert_int_equal(
            probe_call((struct system_call){SYS_ppoll, .arguments = {(uintptr_t)entries, count}})
                .descriptor,
            kinds[count]);
    const long calls[] = {SYS_ppoll, SYS_connect, SYS_openat, 1 << 30, -1};
    for (size_t i = 0; i < COUNT_OF(calls); i++)
        assert_int_equal(
            probe_call((struct system_call){calls[i], .arguments = {1 << 20, 1, 16}}).target, 0);
}

TEST(a_lock_on_a_file_outlasts_the_probe) {
    int fd = creat("locked", 0600), status;
    struct flock lock = {.l_type = F_WRLCK};
    assert_int_equal(fcntl(fd, F_SETLK, &lock), 0);
    assert_target(fd, "%s/locked", scratch);
    if (fork() == 0)
        _exit(fcntl(fd, F_SETLK, &lock) == 0);
    wait(&status);
    assert_int_equal(status, 0);
}

static const char *target_of_path(const char *path) {
    return name_of(probe_call((struct system_call){SYS_openat, .arguments = {0, (uintptr_t)path}}));
}

TEST(a_flood_of_files_is_grouped_by_folder_and_leaves_room_for_peers) {
    char path[64];
    for (int i = 0; i < 5 * IO_TARGET_LIMIT; i++) {
        snprintf(path, sizeof path, i < IO_TARGET_LIMIT ? "/spill/%d" : "/%d/x", i);
        const char *target = target_of_path(path);
        if (i < IO_TARGET_LIMIT)
            assert_string_equal(target, i < IO_TARGET_LIMIT / 2 ? path : "/spill/*");
    }
    assert_string_equal(target_of_path("/new/x"), "(other targets)");
    assert_string_equal(target_of_path("/spill/7"), "/spill/7");
    assert_string_equal(io_targets_name(io_targets_add("10.0.0.5:5432", NULL)), "10.0.0.5:5432");
    for (int i = 0; i < 5 * IO_TARGET_LIMIT; i++) {
        snprintf(path, sizeof path, "10.0.0.6:%d", i);
        assert_in_range(io_targets_add(path, NULL), 1, IO_TARGET_LIMIT + 1);
    }
    assert_in_range(io_probe_memory(), 1, IO_TARGET_LIMIT * 128);
}

TEST(a_long_path_keeps_its_end_in_whole_characters) {
    char path[2000] = "/";
    for (char *end = path + 1; end < path + 1900;)
        end = stpcpy(end, "€/");
    const char *target = target_of_path(strcat(path, "last")); /* NOLINT: it fits. */
    assert_in_range(strlen(target), IO_TARGET_SIZE - 4, IO_TARGET_SIZE - 1);
    assert_true(strstr(target, "...€") == target || strstr(target, ".../") == target);
    assert_contains(target, "€/last");
}

static atomic_int reader;

static void *read_byte(void *fd) {
    reader = (int)syscall(SYS_gettid);
    return read(*(int *)fd, &(char){0}, 1) == 1 ? fd : NULL;
}

TEST(a_blocked_thread_shows_its_call_and_is_not_woken) {
    int ends[2];
    pthread_t thread;
    struct system_call call = {0};
    assert_int_equal(pipe(ends) | pthread_create(&thread, NULL, read_byte, ends), 0);
    while (!reader || !proc_task_read_blocked(reader, &(struct position){0}, &call) ||
           call.number != SYS_read)
        usleep(1000);
    int64_t runs = proc_task_read_schedule(reader).runs;
    struct io_wait io = probe_call(call);
    assert_int_equal(io.call, IO_FIRST_CALL + SYS_read);
    assert_int_equal(io.descriptor, DESCRIPTOR_PIPE);
    assert_int_equal(proc_task_read_schedule(reader).runs, runs);
    assert_int_equal(write(ends[1], "", 1), 1);
    pthread_join(thread, NULL);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        fresh_test(a_client_has_its_servers_address_and_a_server_no_port_of_a_client),
        fresh_test(an_address_of_ipv6_is_in_brackets),
        fresh_test(a_socket_that_is_still_connecting_has_its_peer),
        fresh_test(a_reused_number_and_a_reconnected_socket_get_their_new_targets),
        fresh_test(a_unix_socket_has_its_servers_path_on_both_sides),
        fresh_test(each_kind_of_descriptor_is_told_and_has_no_target_unless_asked),
        fresh_test(poll_has_a_descriptor_only_if_it_waits_for_one_and_a_bad_pointer_does_no_harm),
        fresh_test(a_lock_on_a_file_outlasts_the_probe),
        fresh_test(a_flood_of_files_is_grouped_by_folder_and_leaves_room_for_peers),
        fresh_test(a_long_path_keeps_its_end_in_whole_characters),
        fresh_test(a_blocked_thread_shows_its_call_and_is_not_woken),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
