#include "cli/analysis/roles.h"

#include "cli/analysis/glob_list.h"
#include <stddef.h>

#define CONCURRENT "java.util.concurrent."

const struct operation_spec operations[OPERATION_COUNT] = {
    [OPERATION_NONE] = {"", false, ""},
    [OPERATION_LOGGING] =
        {"logging", true,
         "ch.qos.logback.classic.Logger.* org.apache.log4j.Category.* "
         "org.apache.logging.log4j.spi.AbstractLogger.* "
         "org.apache.logging.log4j.core.Logger.* java.util.logging.Logger.* "
         "org.jboss.logmanager.Logger.* org.slf4j.*Logger.* org.tinylog.Logger.*"},
    [OPERATION_POOL] = {"pool", false,
                        "*Pool*.getConnection* *Pool*.borrow* *Pool*.acquire* *Pool*.lease* "
                        "*Pool*.checkout* *Pool*.checkOut* *Pool.getResource "
                        "*.borrow *.borrowConnection *.acquireConnection "
                        "*Pool.getPoolEntryBlocking com.alibaba.druid.pool.*.getConnection* "
                        "*ConnectionPool.take *ConnectionPool.get *ConnPool.take *ConnPool.get "
                        "org.apache.hc.*$*LeaseRequest.get org.apache.hc.core5.pool.*.get"},
    [OPERATION_EXPLICIT_GC] = {"System.gc", true, "java.lang.Runtime.gc"},
    [OPERATION_CONNECT_DATABASE] = {"new database connection", true,
                                    "java.sql.DriverManager.getConnection *.*Driver.connect"},
    [OPERATION_DATABASE] =
        {"database", false,
         "*Statement.execute* *StatementImpl.execute* *ResultSet.next "
         "*ResultSetImpl.next *Connection.commit *ConnectionImpl.commit "
         "*Connection.prepareStatement org.hibernate.query.* "
         "org.hibernate.loader.* org.hibernate.sql.* org.hibernate.collection.* "
         "org.hibernate.internal.SessionImpl.* com.mongodb.client.* "
         "org.springframework.jdbc.core.JdbcTemplate.* redis.clients.jedis.Jedis.*"},
    [OPERATION_HTTP_CLIENT] =
        {"HTTP call", false,
         "sun.net.www.protocol.http.HttpURLConnection.* "
         "jdk.internal.net.http.HttpClientImpl.send okhttp3.*RealCall.execute "
         "org.apache.h*.CloseableHttpClient.execute* "
         "org.springframework.web.client.* feign.*.invoke "
         "io.grpc.stub.ClientCalls.blockingUnaryCall"},
    [OPERATION_SERIALIZER_SETUP] = {"serializer set-up", true,
                                    "*jackson.databind.ObjectMapper.<init> "
                                    "*jackson.databind.*._createAndCache* "
                                    "*jackson.databind.*._createUntypedSerializer "
                                    "com.google.gson.Gson.<init> com.google.gson.*Factory.create "
                                    "*.xml.bind.JAXBContext.newInstance"},
    [OPERATION_PROVIDER_LOOKUP] = {"provider lookup", true,
                                   "java.util.ServiceLoader$* javax.xml.*Factory.newInstance"},
    [OPERATION_CLASS_LOADING] = {"class loading", false,
                                 "*ClassLoader*.loadClass java.lang.Class.forName "
                                 "java.lang.ClassLoader.defineClass*"},
    [OPERATION_REGEX_COMPILE] = {"regex compilation", true,
                                 "java.util.regex.Pattern.compile java.util.regex.Pattern.<init>"},
    [OPERATION_EXCEPTION] = {"exceptions", true,
                             "java.lang.Throwable.<init> java.lang.Throwable.fillInStackTrace "
                             "*Exception.<init> OptoRuntime::handle_exception_C* "
                             "OptoRuntime::rethrow_C InterpreterRuntime::exception_handler_for* "
                             "SharedRuntime::*exception_handler_for* Runtime1::exception_handler*"},
    [OPERATION_STACK_TRACE] = {"stack traces", true,
                               "java.lang.Thread.getStackTrace java.lang.Thread.getAllStackTraces "
                               "java.lang.Throwable.*StackTrace java.lang.StackWalker.*"},
    [OPERATION_THREAD_START] = {"starting threads", true, "java.lang.Thread.start0"},
    [OPERATION_PROCESS_START] = {"starting processes", true, "java.lang.ProcessBuilder.start"},
    [OPERATION_REFLECTIVE_LOOKUP] = {"reflective lookup", true,
                                     "java.lang.Class.get*Method* java.lang.Class.get*Field* "
                                     "java.beans.Introspector.getBeanInfo"},
    [OPERATION_REGEX_MATCH] = {"regex matching", false, "java.util.regex.Matcher.*"},
};

/* Those without globs follow from the thread's state. */
const struct wait_spec waits[WAIT_COUNT] = {
    [WAIT_NONE] = {"", ""},
    [WAIT_ACCEPT] = {"accept", "java.net.ServerSocket.accept sun.nio.ch.*ServerSocket*.accept "
                               "sun.nio.ch.Net.accept java.net.DatagramSocket.receive "
                               "sun.nio.ch.DatagramChannelImpl.*eceive"},
    [WAIT_SELECT] = {"select", "sun.nio.ch.SelectorImpl.*elect sun.nio.ch.EPoll.wait "
                               "*.epollWait* *.ioUringEnter sun.nio.fs.LinuxWatchService.poll "
                               "sun.nio.fs.AbstractWatchService.* io.netty.channel.epoll.Native.*"},
    [WAIT_SOCKET_READ] = {"socket read",
                          "java.net.SocketInputStream.* sun.nio.ch.NioSocketImpl.read "
                          "sun.nio.ch.SocketChannelImpl.*ead sun.nio.ch.SocketDispatcher.read* "
                          "org.apache.tomcat.util.net.*.fillReadBuffer"},
    [WAIT_SOCKET_WRITE] = {"socket write",
                           "java.net.SocketOutputStream.* sun.nio.ch.NioSocketImpl.write "
                           "sun.nio.ch.SocketChannelImpl.*rite* sun.nio.ch.SocketDispatcher.write* "
                           "org.apache.tomcat.util.net.*.doWrite"},
    [WAIT_CONNECT] = {"socket connect", "java.net.Socket.connect sun.nio.ch.Net.connect* "
                                        "sun.nio.ch.SocketChannelImpl.*onnect"},
    [WAIT_DNS] = {"DNS lookup", "java.net.Inet*AddressImpl.* java.net.InetAddress.get*ByName* "
                                "java.net.InetAddress.getLocalHost"},
    [WAIT_FILE_READ] = {"file read", "java.io.FileInputStream.read* java.io.RandomAccessFile.read* "
                                     "sun.nio.ch.FileChannelImpl.*ead*"},
    [WAIT_FILE_WRITE] = {"file write",
                         "java.io.FileOutputStream.write* java.io.RandomAccessFile.write* "
                         "sun.nio.ch.FileChannelImpl.*rite*"},
    [WAIT_FILE_SYNC] = {"file sync",
                        "java.io.FileDescriptor.sync* sun.nio.ch.FileChannelImpl.force "
                        "java.nio.MappedByteBuffer.force*"},
    [WAIT_FILE_OTHER] = {"file system",
                         "sun.nio.fs.UnixNativeDispatcher.* java.io.UnixFileSystem.* "
                         "java.io.*.open0 java.io.*.close0"},
    [WAIT_QUEUE_TAKE] = {"empty queue", "*Queue*.take* *Queue*.poll* *Deque.take* *Deque.poll* "
                                        "java.lang.ref.*ReferenceQueue.remove* "
                                        "com.lmax.disruptor.*.waitFor"},
    [WAIT_QUEUE_PUT] = {"full queue", "*Queue*.put* *Deque.put* *Queue*.transfer"},
    [WAIT_FUTURE] = {"future",
                     "*Future*.get *Future*.join *Future*.await* *Promise.await* "
                     "*Promise.tryAwait* *Promise.get *Promise.sync* scala.concurrent.Await* "
                     "reactor.*.block* kotlinx.coroutines.*.joinBlocking " CONCURRENT
                     "ForkJoinTask.join " CONCURRENT "ForkJoinTask.get " CONCURRENT
                     "ForkJoinTask.invoke " CONCURRENT "*.invokeAll"},
    [WAIT_THREADS] = {"other threads",
                      "java.lang.Thread.join *.awaitTermination " CONCURRENT
                      "CountDownLatch.await " CONCURRENT "CyclicBarrier.await " CONCURRENT
                      "Phaser.*waitAdvance* " CONCURRENT "Exchanger.exchange"},
    [WAIT_PROCESS] = {"child process", "java.lang.*Process*.waitFor*"},
    [WAIT_SEMAPHORE] = {"semaphore", CONCURRENT "Semaphore.*cquire*"},
    [WAIT_LOCK] = {"lock",
                   CONCURRENT "locks.*Lock*.lock* " CONCURRENT "locks.*Lock*.tryLock " CONCURRENT
                              "locks.StampedLock.*Lock*"},
    [WAIT_CONDITION] = {"condition", CONCURRENT "locks.*$ConditionObject.await*"},
    [WAIT_SLEEP] = {"sleep", "java.lang.Thread.sleep*"},
    [WAIT_OBJECT] = {"Object.wait", "java.lang.Object.wait*"},
    [WAIT_PARK] = {"park", CONCURRENT "locks.LockSupport.park* jdk.internal.misc.Unsafe.park"},
    [WAIT_MONITOR] = {"monitor", ""},
    [WAIT_NATIVE] = {"native call", ""},
    [WAIT_JVM] = {"blocked in the JVM", ""},
    [WAIT_CPU] = {"waiting for CPU", ""},
    [WAIT_CARRIER] = {"waiting for carrier", ""},
};

static const struct {
    uint8_t flag;
    const char *globs;
} flags[] = {
    {ROLE_AWAITS_TASK,
     "*ThreadPoolExecutor.getTask *ForkJoinPool.awaitWork *ForkJoinPool.scan "
     "*ThreadPool*.idleJobPoll *EventExecutor.takeTask "
     "java.lang.VirtualThread.takeVirtualThreadListToUnblock *Pumper.run *Gobbler.run "
     "java.lang.ref.Reference.waitForReferencePendingList"},
    {ROLE_RUNS_TASK, "*ThreadPoolExecutor.runWorker *ForkJoinTask.doExec *ThreadPool*.runJob "
                     "*EventExecutor.safeExecute java.util.TimerThread.mainLoop "
                     "java.lang.VirtualThread.run"},
    {ROLE_RUNS_REQUEST,
     "*.servlet.http.HttpServlet.service *FilterChain.doFilter *.CoyoteAdapter.service "
     "com.sun.net.httpserver.Filter$Chain.doFilter io.netty.*.*ChannelRead* "
     "io.grpc.stub.ServerCalls$* org.eclipse.jetty.server.Server.handle "
     "io.undertow.server.Connectors.executeRootHandler org.glassfish.*.HttpHandler$*.run "
     "io.vertx.core.impl.*Context*.dispatch akka.actor.ActorCell.invoke *.onMessage "
     "org.apache.spark.scheduler.Task.run org.apache.maven.*.executeMojo "
     "org.apache.thrift.ProcessFunction.process org.junit.*.invokeExplosively "
     "org.junit.platform.*.invokeMethod org.testng.*.invokeMethod"},
    {ROLE_EVENT_LOOP, "*.netty.channel.*EventLoop.run org.xnio.nio.WorkerThread.run"},
    {ROLE_STOPS_THREADS,
     "java.lang.Thread.dumpThreads sun.management.ThreadImpl.dumpThreads0 "
     "sun.management.ThreadImpl.getThreadInfo1 sun.management.ThreadImpl.find*Threads0 "
     "*.DiagnosticCommandImpl.executeDiagnosticCommand *.HotSpotDiagnostic.dumpHeap0 "
     "sun.instrument.InstrumentationImpl.re*Classes0"},
    {ROLE_MAIN, "*.main"},
    {ROLE_WRAPS_WAIT, "*.sleep* *.*Sleep *.pause* *.nap *.rest *.delay *.idle* *.think* *.pace* "
                      "*.poll* *.park* *.await* *.wait* *.quietly *.throttle"},
    {ROLE_MAKES_EXCEPTION, "*Exception.<init> *Error.<init> *.fillInStackTrace"},
};

struct role role_of(const char *method) {
    struct role role = {0};
    for (int i = 1; i < OPERATION_COUNT && !role.operation; i++)
        role.operation = glob_list_matches(operations[i].globs, method) ? (uint8_t)i : 0;
    for (int i = 1; i < WAIT_COUNT && !role.wait; i++)
        role.wait = glob_list_matches(waits[i].globs, method) ? (uint8_t)i : 0;
    for (size_t i = 0; i < sizeof flags / sizeof *flags; i++)
        role.flags |= glob_list_matches(flags[i].globs, method) ? flags[i].flag : 0;
    return role;
}
