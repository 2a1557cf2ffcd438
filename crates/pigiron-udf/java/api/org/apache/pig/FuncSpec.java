package org.apache.pig;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.pig.impl.logicalLayer.schema.Schema;

/** A function's class and constructor arguments, written as name('a','b'), and the signature it takes. */
public class FuncSpec implements Serializable, Cloneable {
    private static final long serialVersionUID = 1;
    private static final Pattern QUOTED = Pattern.compile("(?s)'((?:[^'\\\\]++|\\\\.)*+)'");

    private String className;
    private String[] arguments;
    private Schema signature;

    public FuncSpec(String text) {
        this(text, (Schema) null);
    }

    public FuncSpec(String text, Schema signature) {
        this(getClassNameFromSpec(text), null, signature);
        List<String> quoted = parseArguments(getArgStringFromSpec(text));
        if (!quoted.isEmpty()) arguments = quoted.toArray(new String[0]);
    }

    public FuncSpec(String className, String argument) {
        this(className, new String[] {argument});
    }

    public FuncSpec(String className, String[] arguments) {
        this(className, arguments, null);
    }

    public FuncSpec(String className, String[] arguments, Schema signature) {
        this.className = className;
        this.arguments = arguments;
        this.signature = signature;
    }

    public static String getClassNameFromSpec(String text) {
        return text.split("\\(", 2)[0];
    }

    public static String getArgStringFromSpec(String text) {
        return text.contains("(") ? text.split("\\(", 2)[1] : "";
    }

    /** The quoted strings, with their backslashes left in. */
    public static List<String> parseArguments(String text) {
        List<String> found = new ArrayList<>();
        for (Matcher quoted = QUOTED.matcher(text); quoted.find();) found.add(quoted.group(1));
        return found;
    }

    public String getClassName() {
        return className;
    }

    public void setClassName(String className) {
        this.className = className;
    }

    public String[] getCtorArgs() {
        return arguments;
    }

    public void setCtorArgs(String[] arguments) {
        this.arguments = arguments;
    }

    public Schema getInputArgsSchema() {
        return signature;
    }

    public void setInputArgsSchema(Schema signature) {
        this.signature = signature;
    }

    @Override
    public String toString() {
        if (arguments == null) return className;
        return className + (arguments.length == 0 ? "()" : "('" + String.join("','", arguments) + "')");
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof FuncSpec && toString().equals(other.toString())
                && Schema.equals(signature, ((FuncSpec) other).signature, false, true);
    }

    @Override
    public int hashCode() {
        return toString().hashCode();
    }

    @Override
    public FuncSpec clone() throws CloneNotSupportedException {
        return new FuncSpec(className, arguments == null ? null : arguments.clone(),
                signature == null ? null : signature.clone());
    }
}
