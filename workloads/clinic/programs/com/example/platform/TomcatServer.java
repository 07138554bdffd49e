package com.example.platform;

import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.util.Map;
import org.apache.catalina.Context;
import org.apache.catalina.LifecycleException;
import org.apache.catalina.startup.Tomcat;

/** Serves endpoints with embedded Tomcat on a free port. */
public final class TomcatServer {
    private TomcatServer() { }

    public static void run(Map<String, Endpoint> endpoints) throws LifecycleException {
        Tomcat tomcat = new Tomcat();
        tomcat.setPort(0);
        tomcat.getConnector().setProperty("address", "127.0.0.1");
        Context context = tomcat.addContext("", null);
        Platform.start(endpoints).forEach((path, endpoint) ->
                Tomcat.addServlet(context, path, new JsonServlet(endpoint)).addMapping(path));
        tomcat.start();
        Platform.announce(tomcat.getConnector().getLocalPort());
        tomcat.getServer().await();
    }

    private static final class JsonServlet extends HttpServlet {
        private static final long serialVersionUID = 1;

        private final transient Endpoint endpoint;

        JsonServlet(Endpoint endpoint) {
            this.endpoint = endpoint;
        }

        @Override
        protected void doGet(HttpServletRequest request, HttpServletResponse response) throws ServletException {
            try {
                byte[] body = Json.bytes(endpoint.handle(Integer.parseInt(request.getParameter("id"))));
                response.setContentType("application/json");
                response.getOutputStream().write(body);
            } catch (Exception e) {
                throw new ServletException(e);
            }
        }
    }
}
