#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <stdio.h>
#include <string.h>

#include "agent/log/dictionary.h"
#include "agent/log/jvm_facts.h"

static void assert_pending(sm_log *log, sm_bytes expected)
{
    assert_int_equal(log->pending_size, expected.size);
    assert_memory_equal(log->pending, expected.data, expected.size);
    log->pending_size = 0;
}

static void a_stack_is_written_once(void **state)
{
    (void)state;
    sm_log log = {.fd = -1};
    assert_true(sm_dictionary_start(&log));
    const sm_log_frame one[] = {{2, 7}, {1, 5}}, other[] = {{3, SM_HPL_BCI_NATIVE}, {1, 5}};
    assert_int_equal(sm_dictionary_stack(one, 2), 2);
    assert_pending(&log, SM_BYTES("S\5\0\1\12\2\16"));
    assert_int_equal(sm_dictionary_stack(one, 2), 2);
    assert_int_equal(sm_dictionary_stack(one + 1, 1), 1);
    assert_int_equal(sm_dictionary_stack(other, 2), 3);
    assert_pending(&log, SM_BYTES("S\3\1\3\5"));
    sm_dictionary_stop();
    sm_log_close(&log);
}

static void full_tables_start_again(void **state)
{
    (void)state;
    sm_log log = {.fd = -1};
    assert_true(sm_dictionary_start(&log));
    for (int line = 1; line <= SM_DICTIONARY_STACKS; line++)
        assert_int_equal(sm_dictionary_stack(&(sm_log_frame){1, line}, 1), line);
    log.pending_size = 0;
    assert_int_equal(sm_dictionary_stack(&(sm_log_frame){1, 9}, 1), 1);
    assert_pending(&log, SM_BYTES("R\0S\3\0\1\22"));

    assert_int_equal(sm_dictionary_text("first"), 1);
    assert_int_equal(sm_dictionary_named_frame(SM_HPL_FRAME_VM, "", "first"), 1);
    assert_int_equal(sm_dictionary_text("first"), 1);
    for (int i = 2; i < 5000; i++) {
        char text[1000];
        snprintf(text, sizeof text, "%900d", i);
        assert_int_equal(sm_dictionary_text(text), i);
    }
    assert_int_equal(sm_dictionary_text("first"), 5000);
    sm_dictionary_stop();
    sm_log_close(&log);
}

static void flags_with_text_of_the_users_are_left_out(void **state)
{
    (void)state;
    static const char *const plain[] = {"-Xmx2g",
                                        "-Xint",
                                        "-Xshare:off",
                                        "-XX:+UseG1GC",
                                        "-XX:-UsePerfData",
                                        "-XX:MaxRAMPercentage=75.0",
                                        "-XX:MaxMetaspaceSize=64m",
                                        "-XX:ShenandoahGCMode=generational"};
    static const char *const others[] = {"-Dkey=1",
                                         "-agentlib:jdwp",
                                         "-Xlog:gc:file=gc.log",
                                         "-Xloggc:gc",
                                         "-Xbootclasspath/a:x",
                                         "-XX:OnError=reboot",
                                         "-XX:HeapDumpPath=/1",
                                         "-XX:ErrorFile=1secret",
                                         "-XX:StartFlightRecording=filename=1",
                                         "-XX:Flags=",
                                         "-X"};
    for (size_t i = 0; i < SM_COUNT_OF(plain); i++)
        assert_true(sm_is_plain_flag(plain[i]));
    for (size_t i = 0; i < SM_COUNT_OF(others); i++)
        assert_false(sm_is_plain_flag(others[i]));
}

static void the_main_class_comes_without_folders_or_arguments(void **state)
{
    (void)state;
    assert_true(sm_bytes_is(sm_main_of("shop.Main --password a/b", "lib/a.jar"), "shop.Main"));
    assert_true(sm_bytes_is(sm_main_of("shop.Main", "shop"), "shop.Main"));
    assert_true(sm_bytes_is(sm_main_of("/my apps/a b.jar x", "/my apps/a b.jar"), "a b.jar"));
    assert_true(sm_bytes_is(sm_main_of("shop/shop.Main x", ""), "shop.Main"));
}

static void limits_come_from_either_kind_of_control_group(void **state)
{
    (void)state;
    static const char root[] = SM_AGENT_TESTS "/cgroups";
    static const char unified[] = "0::/pod/app\n";
    assert_int_equal(sm_container_memory(root, unified), 536870912);
    assert_int_equal(sm_container_millicores(root, unified), 1500);
    static const char separate[] = "5:cpuset:/\n4:memory:/not/seen\n3:cpuacct,cpu:/\n0::/pod\n";
    assert_int_equal(sm_container_memory(root, separate), SM_NO_VALUE);
    assert_int_equal(sm_container_millicores(root, separate), 250);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_stack_is_written_once),
        cmocka_unit_test(full_tables_start_again),
        cmocka_unit_test(flags_with_text_of_the_users_are_left_out),
        cmocka_unit_test(the_main_class_comes_without_folders_or_arguments),
        cmocka_unit_test(limits_come_from_either_kind_of_control_group),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
