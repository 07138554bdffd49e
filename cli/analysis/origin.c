#include "cli/analysis/origin.h"

#include "cli/analysis/glob_list.h"
#include "cli/base/name.h"
#include "cli/profile/java_name.h"
#include <string.h>

const char *const origin_names[] = {[ORIGIN_OTHER] = "other",
                                    [ORIGIN_JDK] = "jdk",
                                    [ORIGIN_LIBRARY] = "library",
                                    [ORIGIN_APPLICATION] = "application"};

static const char JDK[] = "java.* javax.* jdk.* sun.* com.sun.* org.w3c.* org.xml.* org.ietf.* "
                          "org.jcp.* org.omg.* org.graalvm.* com.oracle.* netscape.*";

/* The publishers of widely used libraries, frameworks, language runtimes and agents. */
static const char LIBRARIES[] =
    "akka.* android.* antlr.* brave.* cats.* ch.qos.* clojure.* co.elastic.* com.alibaba.* "
    "com.amazonaws.* com.auth0.* com.azure.* com.clickhouse.* com.codahale.* com.conversantmedia.* "
    "com.couchbase.* com.ctc.* com.datadoghq.* com.datastax.* com.dslplatform.* com.dynatrace.* "
    "com.esotericsoftware.* com.facebook.* com.fasterxml.* com.github.benmanes.* "
    "com.github.luben.* com.google.api.* com.google.auth.* com.google.cloud.* com.google.common.* "
    "com.google.crypto.* com.google.gson.* com.google.inject.* com.google.protobuf.* "
    "com.google.re2j.* com.hazelcast.* com.ibm.* com.jayway.* com.jcraft.* com.linecorp.armeria.* "
    "com.lmax.* com.mchange.* com.microsoft.* com.mongodb.* com.mysql.* com.netflix.* "
    "com.newrelic.* com.nimbusds.* com.opencsv.* com.querydsl.* com.rabbitmq.* com.squareup.* "
    "com.thoughtworks.* com.twitter.* com.typesafe.* com.univocity.* com.vaadin.* com.zaxxer.* "
    "dagger.* datadog.* dev.failsafe.* feign.* freemarker.* fs2.* gnu.* graphql.* groovy.* "
    "io.aeron.* io.agroal.* io.confluent.* io.dropwizard.* io.ebean.* io.github.resilience4j.* "
    "io.grpc.* io.helidon.* io.javalin.* io.jsonwebtoken.* io.ktor.* io.lettuce.* io.micrometer.* "
    "io.micronaut.* io.nats.* io.netty.* io.opentelemetry.* io.opentracing.* io.prometheus.* "
    "io.pyroscope.* io.quarkus.* io.r2dbc.* io.reactivex.* io.sentry.* io.smallrye.* io.swagger.* "
    "io.undertow.* io.vavr.* io.vertx.* it.unimi.* jakarta.* javassist.* jnr.* junit.* kafka.* "
    "kotlin.* kotlinx.* liquibase.* net.bytebuddy.* net.jpountz.* net.logstash.* net.openhft.* "
    "net.sf.* net.spy.* ognl.* okhttp3.* okio.* one.profiler.* oracle.* org.HdrHistogram.* "
    "org.agrona.* org.antlr.* org.apache.* org.aspectj.* org.assertj.* org.asynchttpclient.* "
    "org.attoparser.* org.bouncycastle.* org.bson.* org.codehaus.* org.conscrypt.* org.dom4j.* "
    "org.duckdb.* org.eclipse.* org.ehcache.* org.elasticsearch.* org.flywaydb.* org.glassfish.* "
    "org.gradle.* org.h2.* org.hamcrest.* org.hibernate.* org.hsqldb.* org.http4s.* "
    "org.infinispan.* org.jacoco.* org.jboss.* org.jctools.* org.jdbi.* org.jetbrains.* "
    "org.jgroups.* org.joda.* org.jooq.* org.jruby.* org.json.* org.json4s.* org.jsoup.* "
    "org.junit.* org.mariadb.* org.mockito.* org.modelmapper.* org.mozilla.* org.mybatis.* "
    "org.neo4j.* org.objectweb.* org.objenesis.* org.openjdk.* org.opensearch.* org.postgresql.* "
    "org.python.* org.quartz.* org.reactivestreams.* org.redisson.* org.roaringbitmap.* "
    "org.rocksdb.* org.slf4j.* org.sonatype.* org.sparkproject.* org.springframework.* "
    "org.sqlite.* org.testng.* org.thymeleaf.* org.tinylog.* org.wildfly.* org.xerial.* org.xnio.* "
    "org.yaml.* picocli.* play.* py4j.* reactor.* redis.* retrofit2.* rx.* scala.* slick.* "
    "software.amazon.* tools.jackson.* weblogic.* worker.org.gradle.* zio.* zipkin2.*";

/* Open source lives under these. Companies' own code mostly does not. */
static const char OPEN_SOURCE[] = "org.* io.* net.* com.github.*";

/* The length of the first two parts of a name, as of "com.acme."; 0 if it has fewer than three. */
static size_t organisation_size(const char *name) {
    const char *first = strchr(name, '.'), *second = first ? strchr(first + 1, '.') : NULL;
    return second ? (size_t)(second + 1 - name) : 0;
}

/* A library that LIBRARIES lacks shows by being of another organisation than the main class. */
static bool is_unlisted_library(const struct profile *profile, const char *name) {
    size_t count;
    const struct jvm *jvms = profile_jvms(profile, &count);
    if (count != 1 || !glob_list_matches(OPEN_SOURCE, name))
        return false;
    const char *main = profile_name(profile, jvms->name);
    size_t size = organisation_size(main);
    return size && glob_list_matches("com.* org.* io.* net.*", main) &&
           !glob_list_matches("*.jar *.war com.intellij.*", main) &&
           !glob_list_matches(LIBRARIES, main) && !glob_list_matches(JDK, main) &&
           strncmp(name, main, size) != 0;
}

static bool is_chosen(const struct globs *application, const char *name) {
    char part[4096];
    snprintf(part, sizeof part, "%s", name);
    *strchrnul(part, '(') = '\0';
    for (char *end = strchr(part, '\0'); end > part; end--) {
        if (*end && *end != '.' && *end != '$')
            continue;
        if (*end == '.') { /* A package may be typed with its last dot. */
            end[1] = '\0';
            if (globs_match_frame(application, part))
                return true;
        }
        *end = '\0';
        if (globs_match_frame(application, part))
            return true;
    }
    return false;
}

enum origin origin_of(const struct profile *profile, uint32_t method,
                      const struct globs *application) {
    const char *name = profile_method_name(profile, method);
    if (profile_methods(profile, NULL)[method].kind != KIND_JAVA || java_name_is_generated(name))
        return ORIGIN_OTHER;
    if (application->count && is_chosen(application, name))
        return ORIGIN_APPLICATION;
    if (glob_list_matches(JDK, name))
        return ORIGIN_JDK;
    return application->count || glob_list_matches(LIBRARIES, name) ||
                   is_unlisted_library(profile, name)
               ? ORIGIN_LIBRARY
               : ORIGIN_APPLICATION;
}
