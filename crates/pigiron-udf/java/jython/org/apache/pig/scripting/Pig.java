package org.apache.pig.scripting;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import pigiron.host.Message;
import pigiron.jython.Driver;

/** A Pig Latin script that a driver program holds, and what a driver can do besides running one. */
public final class Pig {
    /** The DEFINE statements that come before every later script. */
    private static String definitions = "";

    private final String name;
    private final String text;

    private Pig(String name, String text) {
        this.name = name == null ? "embedded script" : name;
        this.text = text;
    }

    /** Gives 0 if the command succeeded. */
    public static int fs(String command) throws IOException {
        return Driver.ask(new Message().with("do", "fs").with("command", command)).is("succeeded") ? 0 : 1;
    }

    public static void registerJar(String path) throws IOException {
        Driver.ask(new Message().with("do", "register").with("path", path));
    }

    public static void registerUDF(String path, String namespace) throws IOException {
        Driver.ask(new Message().with("do", "register").with("path", path).with("namespace", namespace)
                .with("engine", path.endsWith(".js") ? "javascript" : "jython"));
    }

    public static void define(String alias, String definition) {
        definitions += "DEFINE " + alias + " " + definition + ";\n";
    }

    public static void set(String key, String value) throws IOException {
        Driver.ask(new Message().with("do", "set").with("key", key).with("value", value));
    }

    public static Pig compile(String text) {
        return new Pig(null, text);
    }

    public static Pig compile(String name, String text) {
        return new Pig(name, text);
    }

    public static Pig compileFromFile(String path) throws IOException {
        return compileFromFile(path, path);
    }

    public static Pig compileFromFile(String name, String path) throws IOException {
        return new Pig(name, new String(Files.readAllBytes(Paths.get(path)), UTF_8));
    }

    public BoundScript bind() {
        return bind(Driver.variables());
    }

    public BoundScript bind(Map<String, Object> parameters) {
        return bind(Collections.singletonList(parameters));
    }

    public BoundScript bind(List<Map<String, Object>> parameterSets) {
        List<Message> runs = new ArrayList<>();
        for (Map<?, ?> parameters : parameterSets) {
            Map<String, String> texts = new HashMap<>();
            parameters.forEach((key, value) -> texts.put(key.toString(), String.valueOf(value)));
            runs.add(new Message().with("name", name).with("definitions", definitions).with("script", text)
                    .with("parameters", texts));
        }
        return new BoundScript(runs);
    }
}
