#include "jvm/command_line.h"

bool sm_is_java(sm_bytes program)
{
    return sm_bytes_is(program, "java") || sm_bytes_ends(program, "/java");
}

static bool takes_value(sm_bytes option)
{
    static const char *const options[] = {"-cp",
                                          "-classpath",
                                          "--class-path",
                                          "-p",
                                          "--module-path",
                                          "--add-opens",
                                          "--add-modules",
                                          "--add-exports",
                                          "--add-reads",
                                          "--source",
                                          "--patch-module",
                                          "--upgrade-module-path",
                                          "--limit-modules",
                                          "--enable-native-access"};
    for (size_t i = 0; i < SM_COUNT_OF(options); i++) {
        if (sm_bytes_is(option, options[i]))
            return true;
    }
    return false;
}

sm_bytes sm_java_program(sm_bytes command)
{
    sm_bytes rest = command;
    if (!sm_is_java(sm_bytes_take_until(&rest, '\0')))
        return command;
    while (sm_bytes_starts(rest, "-") && !sm_bytes_starts(rest, "--module=")) {
        if (takes_value(sm_bytes_take_until(&rest, '\0')))
            sm_bytes_take_until(&rest, '\0');
    }
    return rest.size > 0 ? rest : command;
}

/* Tools such as javac hand a JVM the options that start with -J. */
static bool has_word(sm_bytes words, const char *option)
{
    for (sm_bytes word; (word = sm_bytes_take_word(&words)).size > 0;) {
        sm_bytes_skip(&word, "-J");
        if (sm_bytes_is(word, option))
            return true;
    }
    return false;
}

bool sm_java_has_option(sm_bytes command, sm_bytes environment, const char *option)
{
    while (command.size > 0) {
        if (has_word(sm_bytes_take_until(&command, '\0'), option))
            return true;
    }
    while (environment.size > 0) {
        sm_bytes entry = sm_bytes_take_until(&environment, '\0');
        if ((sm_bytes_skip(&entry, "JAVA_TOOL_OPTIONS=") ||
             sm_bytes_skip(&entry, "JDK_JAVA_OPTIONS=") ||
             sm_bytes_skip(&entry, "_JAVA_OPTIONS=")) &&
            has_word(entry, option))
            return true;
    }
    return false;
}

bool sm_java_last_option(sm_bytes options, const char *prefix, sm_bytes *rest)
{
    bool found = false;
    for (sm_bytes word; (word = sm_bytes_take_word(&options)).size > 0;) {
        if (sm_bytes_skip(&word, prefix)) {
            *rest = word;
            found = true;
        }
    }
    return found;
}
