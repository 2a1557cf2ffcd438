package pigiron.host;

import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import org.apache.pig.EvalFunc;
import org.apache.pig.impl.logicalLayer.schema.Schema;
import org.apache.pig.impl.logicalLayer.schema.Schema.FieldSchema;

/** A function of a script file. Each language is compiled apart, when a script first needs it. */
public abstract class ScriptFunction extends EvalFunc<Object> {
    private static final ThreadLocal<Map<String, Script>> LOADED = ThreadLocal.withInitial(HashMap::new);

    protected FieldSchema result;

    /** A loaded file. Its constructor takes the path. */
    public interface Script {
        /** Null if there is none of this name. */
        ScriptFunction function(String name) throws IOException;

        boolean mayKeepState();
    }

    /** The text of a schema, a Schema, or null. */
    protected abstract Object declaredResult(Schema arguments) throws IOException;

    static Script script(Message recipe) throws Exception {
        String path = recipe.text("script");
        String key = recipe.get("version") + path;
        if (!LOADED.get().containsKey(key)) {
            Class<?> language = Classes.named(recipe.text("language"));
            LOADED.get().put(key, (Script) language.getConstructor(String.class).newInstance(path));
        }
        return LOADED.get().get(key);
    }
}
