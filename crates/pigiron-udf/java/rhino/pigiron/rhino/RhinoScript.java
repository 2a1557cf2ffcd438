package pigiron.rhino;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.regex.Pattern;
import org.apache.pig.data.Tuple;
import org.apache.pig.impl.logicalLayer.schema.Schema;
import org.mozilla.javascript.Context;
import org.mozilla.javascript.Function;
import org.mozilla.javascript.RhinoException;
import org.mozilla.javascript.Scriptable;
import org.mozilla.javascript.ScriptableObject;
import pigiron.host.Refusal;
import pigiron.host.ScriptFunction;

/** A file that was registered USING javascript. */
public final class RhinoScript implements ScriptFunction.Script {
    /** Never left: a worker has one thread. */
    private static final Context CONTEXT = Context.enter();
    private static final String PRINTING =
            "function print(text) { java.lang.System.out.print(String(text)); }"
            + "function println(text) { print(text + '\\n'); }";

    private final ScriptableObject scope = CONTEXT.initStandardObjects();
    private final Conversions conversions = new Conversions(CONTEXT, scope);
    private final String source;

    public RhinoScript(String path) throws IOException {
        try {
            CONTEXT.evaluateString(scope, PRINTING, "pigiron", 1, null);
            source = new String(Files.readAllBytes(Paths.get(path)), UTF_8);
            CONTEXT.evaluateString(scope, source, path, 1, null);
        } catch (RhinoException thrown) {
            throw explained(thrown);
        }
    }

    @Override
    public ScriptFunction function(String name) {
        Object found = scope.get(name, scope);
        return found instanceof Function ? new Callable((Function) found) : null;
    }

    /** In a variable of the file, in a closure, or in a property of a function. */
    @Override
    public boolean mayKeepState() {
        for (Object name : scope.getIds()) {
            Object value = scope.get(name.toString(), scope);
            String property = "\\b" + Pattern.quote(name + ".") + "(?!outputSchema|prototype|call|apply)\\w";
            if (!(value instanceof Function) || ((Function) value).getParentScope() != scope
                    || Pattern.compile(property).matcher(source).find()) {
                return true;
            }
        }
        return false;
    }

    private static Refusal explained(RhinoException thrown) {
        String frames = thrown.getScriptStackTrace().replace("\t", "    ");
        return new Refusal((thrown.getMessage() + "\n" + frames).trim());
    }

    private final class Callable extends ScriptFunction {
        private final Function function;

        Callable(Function function) {
            this.function = function;
        }

        @Override
        protected Object declaredResult(Schema arguments) {
            Object declared = function.get("outputSchema", function);
            return declared == Scriptable.NOT_FOUND ? null : Context.toString(declared);
        }

        @Override
        public Object exec(Tuple input) throws IOException {
            Object[] arguments = new Object[input.size()];
            for (int at = 0; at < arguments.length; at++) {
                arguments[at] = conversions.toScript(input.get(at), Conversions.field(getInputSchema(), at));
            }
            try {
                return Conversions.toPig(function.call(CONTEXT, scope, scope, arguments), result);
            } catch (RhinoException thrown) {
                throw explained(thrown);
            }
        }
    }
}
