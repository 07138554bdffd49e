package harness;

import java.io.StringReader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.ToLongFunction;
import javax.xml.parsers.DocumentBuilderFactory;
import org.w3c.dom.Element;
import org.w3c.dom.Node;
import org.xml.sax.InputSource;

/** The events that the JDK's jfr print finds in a file. */
public record JfrPrint(List<Value> events) {
    /** An event, or one of its values. `element` is null for a value that is absent. */
    public record Value(Element element) {
        List<Value> children() {
            List<Value> children = new ArrayList<>();
            for (Node node = element == null ? null
                    : element.getFirstChild(); node != null; node = node.getNextSibling()) {
                if (node instanceof Element child) children.add(new Value(child));
            }
            return children;
        }

        Value get(String name) {
            return children().stream().filter(child -> child.element.getAttribute("name").equals(name)).findAny()
                    .orElse(new Value(null));
        }

        public String text(String name) {
            return get(name).element == null ? "" : get(name).element.getTextContent();
        }

        public long number(String name) {
            return Long.parseLong(text(name));
        }
    }

    /** Reads the events that match the filter. For JDK 8, which may lack the jfr tool, the host's tool is used. */
    public static JfrPrint of(Jdk jdk, Path file, String events) throws Exception {
        Jdk reader = jdk.version() < 11 ? Jdk.host() : jdk;
        String xml = Child.run(reader.program("jfr"), "print", "--xml", "--stack-depth", 2048, "--events", events,
                file)
                .succeeded().out();
        Element recording = DocumentBuilderFactory.newInstance().newDocumentBuilder()
                .parse(new InputSource(new StringReader(xml))).getDocumentElement();
        return new JfrPrint(new Value(recording).children().get(0).children());
    }

    public Map<String, Long> count(String type) {
        return sum(type, event -> 1);
    }

    /** Sums the amounts of the events of this type, by collapsed stack. */
    public Map<String, Long> sum(String type, ToLongFunction<Value> amount) {
        Map<String, Long> sums = new TreeMap<>();
        for (Value event : events) {
            if (!event.element.getAttribute("type").equals(type)) continue;
            sums.merge(stack(event), amount.applyAsLong(event), Long::sum);
        }
        return sums;
    }

    private static String stack(Value event) {
        List<String> names = new ArrayList<>();
        for (Value frame : event.get("stackTrace").get("frames").children()) {
            String holder = frame.get("method").get("type").text("name");
            // The JDK gives the type Native to native methods, and async-profiler to C functions.
            boolean isC = holder.isEmpty() || holder.contains(".so") || frame.text("type").matches("C\\+\\+|Kernel")
                    || frame.text("type").equals("Native") && frame.get("method").text("descriptor").equals("()L;");
            names.add((isC ? "" : holder.replace('/', '.') + ".") + frame.get("method").text("name"));
        }
        boolean isCut = event.get("stackTrace").text("truncated").equals("true");
        if (names.isEmpty() || isCut) names.add(names.isEmpty() ? "[incomplete: no stack]" : "[truncated]");
        Collections.reverse(names);
        String allocated = event.get("objectClass").text("name");
        if (!allocated.isEmpty()) names.add(sourceName(allocated));
        return String.join(";", names);
    }

    private static String sourceName(String name) {
        if (!name.startsWith("[")) return name.replace('/', '.');
        String item = name.substring(1);
        Map<String, String> primitives = Map.of("B", "byte", "C", "char", "D", "double", "F", "float", "I", "int",
                "J", "long", "S", "short", "Z", "boolean");
        return (item.startsWith("[") ? sourceName(item) : primitives.getOrDefault(item,
                item.replaceAll("^L|;$", "").replace('/', '.'))) + "[]";
    }
}
