#include "common/control.h"
#include "native-tests/testing.h"
#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

static int ends[2];
static struct buffer sent, received;

static int set_up(void **state) {
    (void)state;
    return socketpair(AF_UNIX, SOCK_STREAM, 0, ends);
}

static int tear_down(void **state) {
    (void)state;
    buffer_free(&sent);
    buffer_free(&received);
    close(ends[0]);
    return close(ends[1]);
}

TEST(a_message_arrives_whole_and_what_follows_it_is_left) {
    char rest[8] = "";
    control_put(&sent, "status", "");
    control_put_number(&sent, "samples", -12);
    assert_true(control_send(ends[0], &sent));
    assert_int_equal(write(ends[0], "FLR", 3), 3);

    assert_true(control_receive(ends[1], &received));

    assert_string_equal(control_find(&received, "status"), "");
    assert_string_equal(control_find(&received, "samples"), "-12");
    assert_null(control_find(&received, "-12"));
    assert_int_equal(read(ends[1], rest, sizeof rest), 3);
}

TEST(a_message_that_is_cut_short_is_refused) {
    assert_int_equal(write(ends[0], "stop\0", 6), 6);
    shutdown(ends[0], SHUT_WR);
    assert_false(control_receive(ends[1], &received));
    assert_int_equal(errno, ECONNRESET);
}

TEST(a_message_without_an_end_is_refused_at_the_limit) {
    static char endless[CONTROL_MESSAGE_MAX + 1];
    memset(endless, 'x', sizeof endless);
    assert_int_equal(write(ends[0], endless, sizeof endless), sizeof endless);
    assert_false(control_receive(ends[1], &received));
    assert_int_equal(errno, EMSGSIZE);
}

TEST(sending_to_a_peer_that_has_gone_raises_no_signal) {
    shutdown(ends[1], SHUT_RDWR);
    assert_false(control_send(ends[0], &sent));
    assert_int_equal(errno, EPIPE);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        fresh_test(a_message_arrives_whole_and_what_follows_it_is_left),
        fresh_test(a_message_that_is_cut_short_is_refused),
        fresh_test(a_message_without_an_end_is_refused_at_the_limit),
        fresh_test(sending_to_a_peer_that_has_gone_raises_no_signal),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
