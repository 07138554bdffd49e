package com.example.platform;

import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.FullHttpRequest;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpObjectAggregator;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.QueryStringDecoder;
import java.net.InetSocketAddress;
import java.util.Map;
import java.util.concurrent.CompletionStage;

/** Serves endpoints with Netty on a free port. They run on the event loops, and may return a future. */
public final class NettyServer {
    private NettyServer() { }

    public static void run(Map<String, Endpoint> endpoints) throws InterruptedException {
        Map<String, Endpoint> all = Platform.start(endpoints);
        Channel listener = new ServerBootstrap().group(new NioEventLoopGroup(1), new NioEventLoopGroup(4))
                .channel(NioServerSocketChannel.class)
                .childHandler(new ChannelInitializer<>() {
                    @Override
                    protected void initChannel(Channel channel) {
                        channel.pipeline().addLast(new HttpServerCodec(), new HttpObjectAggregator(65_536),
                                new Router(all));
                    }
                }).bind("127.0.0.1", 0).sync().channel();
        Platform.announce(((InetSocketAddress) listener.localAddress()).getPort());
        listener.closeFuture().sync();
    }

    private static final class Router extends SimpleChannelInboundHandler<FullHttpRequest> {
        private final Map<String, Endpoint> endpoints;

        Router(Map<String, Endpoint> endpoints) {
            this.endpoints = endpoints;
        }

        @Override
        protected void channelRead0(ChannelHandlerContext context, FullHttpRequest request) throws Exception {
            QueryStringDecoder query = new QueryStringDecoder(request.uri());
            Object result = endpoints.get(query.path()).handle(Integer.parseInt(query.parameters().get("id").get(0)));
            if (result instanceof CompletionStage<?> future) {
                future.whenComplete((value, failure) -> {
                    if (failure == null) reply(context, HttpResponseStatus.OK, value);
                    else exceptionCaught(context, failure);
                });
            } else {
                reply(context, HttpResponseStatus.OK, result);
            }
        }

        @Override
        public void exceptionCaught(ChannelHandlerContext context, Throwable failure) {
            reply(context, HttpResponseStatus.INTERNAL_SERVER_ERROR, failure.toString());
        }

        private static void reply(ChannelHandlerContext context, HttpResponseStatus status, Object value) {
            FullHttpResponse response = new DefaultFullHttpResponse(HttpVersion.HTTP_1_1, status,
                    Unpooled.wrappedBuffer(Json.bytes(value)));
            HttpUtil.setContentLength(response, response.content().readableBytes());
            context.writeAndFlush(response);
        }
    }
}
