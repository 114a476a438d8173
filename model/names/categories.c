#include "model/names/categories.h"

/* Each stands for the packages beneath it too. */
static const char *const jdk_packages[] = {"java", "javax", "jdk", "sun", "com.sun"};

/* clang-format off */
static const char *const library_packages[] = {
    /* Languages' runtimes */
    "clojure", "groovy", "groovyjarjarasm", "kotlin", "kotlinx", "org.codehaus", "org.graalvm",
    "org.jruby", "org.mozilla.javascript", "scala",
    /* Frameworks and servers */
    "akka", "cats", "com.linecorp.armeria", "io.dropwizard", "io.helidon", "io.javalin", "io.ktor",
    "io.micronaut", "io.quarkus", "io.smallrye", "io.undertow", "io.vertx", "jakarta", "org.apache",
    "org.eclipse", "org.glassfish", "org.jboss", "org.springframework", "org.thymeleaf",
    "org.wildfly", "org.xnio", "play.api", "play.core", "zio",
    /* Networks and concurrency */
    "com.amazonaws", "com.azure", "com.google.api", "com.google.cloud", "com.lmax", "com.rabbitmq",
    "feign", "io.github.resilience4j", "io.grpc", "io.netty", "io.reactivex", "okhttp3", "okio",
    "org.jctools", "org.reactivestreams", "reactor", "retrofit2", "software.amazon",
    /* Data stores */
    "com.datastax", "com.hazelcast", "com.microsoft.sqlserver", "com.mongodb", "com.mysql",
    "com.zaxxer", "io.lettuce", "io.r2dbc", "oracle", "org.bson", "org.ehcache",
    "org.elasticsearch", "org.h2", "org.hibernate", "org.hsqldb", "org.infinispan", "org.jooq",
    "org.mariadb", "org.mybatis", "org.opensearch", "org.postgresql", "org.redisson", "org.rocksdb",
    "org.sqlite", "redis.clients",
    /* Formats, collections and generated code */
    "com.alibaba.fastjson", "com.alibaba.fastjson2", "com.ctc.wstx", "com.esotericsoftware",
    "com.fasterxml", "com.github.benmanes", "com.github.luben", "com.google.common",
    "com.google.gson", "com.google.inject", "com.google.protobuf", "com.squareup", "it.unimi",
    "javassist", "net.bytebuddy", "net.jpountz", "net.sf.cglib", "org.antlr", "org.aspectj",
    "org.bouncycastle", "org.joda", "org.json", "org.objectweb", "org.w3c", "org.xerial", "org.xml",
    "org.yaml", "tools.jackson",
    /* Logs, metrics, tests and builds */
    "ch.qos", "com.codahale", "datadog", "io.micrometer", "io.opentelemetry", "io.prometheus",
    "junit", "org.assertj", "org.gradle", "org.jacoco", "org.junit", "org.mockito",
    "org.openjdk.jmh", "org.slf4j", "org.testng", "worker.org.gradle",
};
/* clang-format on */

static bool is_within(sm_bytes class_name, const char *const *packages, size_t count)
{
    for (size_t i = 0; i < count && class_name.size > 0; i++) {
        sm_bytes rest = class_name;
        if (class_name.data[0] != packages[i][0] || !sm_bytes_skip(&rest, packages[i]))
            continue;
        /* A user may name a class, or end a package with its dot. */
        if (rest.size == 0 || rest.data[0] == '.' || rest.data[0] == '$' || rest.data[-1] == '.')
            return true;
    }
    return false;
}

sm_category sm_class_category(sm_bytes name, const sm_texts *packages)
{
    const bool is_named = packages && packages->count > 0;
    if (is_named && is_within(name, packages->items, packages->count))
        return SM_CATEGORY_APPLICATION;
    if (is_within(name, jdk_packages, SM_COUNT_OF(jdk_packages)))
        return SM_CATEGORY_JDK;
    if (is_named || is_within(name, library_packages, SM_COUNT_OF(library_packages)))
        return SM_CATEGORY_LIBRARY;
    return SM_CATEGORY_APPLICATION;
}

sm_category sm_frame_category_in(const sm_stacks *stacks, const sm_frame *frame,
                                 const sm_texts *packages)
{
    static const sm_category by_code[] = {
        [SM_CODE_OTHER] = SM_CATEGORY_OTHER,   [SM_CODE_NATIVE] = SM_CATEGORY_NATIVE,
        [SM_CODE_KERNEL] = SM_CATEGORY_KERNEL, [SM_CODE_VM] = SM_CATEGORY_VM,
        [SM_CODE_MARKER] = SM_CATEGORY_MARKER, [SM_CODE_FAILED] = SM_CATEGORY_FAILED,
        [SM_CODE_THREAD] = SM_CATEGORY_THREAD};
    const sm_function *function = &stacks->functions.items[frame->function];
    if (function->code != SM_CODE_JAVA)
        return by_code[function->code];
    if (frame->kind == SM_KIND_NATIVE)
        return SM_CATEGORY_NATIVE;
    return sm_class_category(sm_stacks_text(stacks, function->owner), packages);
}

sm_category sm_frame_category(const sm_stacks *stacks, const sm_frame *frame)
{
    return sm_frame_category_in(stacks, frame, NULL);
}
