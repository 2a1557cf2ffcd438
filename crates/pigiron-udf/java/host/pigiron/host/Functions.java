package pigiron.host;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.pig.Accumulator;
import org.apache.pig.Algebraic;
import org.apache.pig.EvalFunc;
import org.apache.pig.FuncSpec;
import org.apache.pig.data.DataType;
import org.apache.pig.impl.logicalLayer.schema.Schema;
import org.apache.pig.impl.logicalLayer.schema.Schema.FieldSchema;

/** Binds a call while the script is planned, and makes its function again in each task. */
final class Functions {
    private Functions() {}

    static Message bind(Message request) throws Exception {
        Environment environment = new Environment(request);
        Message recipe = request.part("recipe");
        Message reply = recipe.get("script") == null ? bindClass(request, recipe) : bindScript(recipe);
        return reply.with("recipe", recipe.values).with("context", environment.saved());
    }

    private static Message bindScript(Message recipe) throws Exception {
        ScriptFunction.Script script = ScriptFunction.script(recipe);
        ScriptFunction function = script.function(recipe.text("name"));
        if (function == null) {
            return Classes.absent();
        }
        Object declared = function.declaredResult(Fields.schema(recipe.get("arguments")));
        return new Message()
                .with("result", declared instanceof Schema ? Fields.of((Schema) declared) : declared)
                .with("keeps_state", script.mayKeepState());
    }

    private static Message bindClass(Message request, Message recipe) throws Exception {
        Class<?> type = Classes.find(request);
        if (type == null) {
            return Classes.absent();
        }
        EvalFunc<?> function = Classes.make(type, recipe.list("options"), EvalFunc.class);
        Schema arguments = Fields.schema(recipe.get("arguments"));
        List<FuncSpec> offered = arguments == null ? null : function.getArgToFuncMapping();
        if (offered != null && !offered.isEmpty()) {
            boolean repeatsLast = function.getSchemaType() == EvalFunc.SchemaType.VARARG;
            Overloads overloads = new Overloads(offered, arguments, repeatsLast);
            recipe.with("arguments", Fields.of(overloads.parameters));
            if (recipe.list("options").isEmpty() && overloads.chosen.getCtorArgs() != null) {
                recipe.with("options", Arrays.asList(overloads.chosen.getCtorArgs()));
            }
            type = Classes.named(overloads.chosen.getClassName());
        }
        function = make(recipe.with("class", type.getName()));
        Schema result = result(function, Fields.schema(recipe.get("arguments")));
        boolean isForGroups = function instanceof Algebraic || function instanceof Accumulator;
        return new Message()
                .with("result", Fields.of(result))
                .with("is_algebraic", function instanceof Algebraic)
                .with("accumulates", function instanceof Accumulator)
                .with("keeps_state", !isForGroups && Classes.mayKeepState(type))
                .with("files", sideFiles(function.getCacheFiles(), function.getShipFiles()));
    }

    /**
     * Pig never checks a schema, and FLATTEN takes bags and tuples alike. So functions are in use that call
     * their tuple a bag, or their bag a tuple; the class's own return type says which it is.
     */
    private static Schema result(EvalFunc<?> function, Schema arguments) throws Exception {
        Schema declared = function.outputSchema(arguments);
        byte returned = DataType.findType(function.getReturnType());
        if (declared == null || declared.size() == 0) {
            return new Schema(new FieldSchema(null, returned));
        }
        FieldSchema field = declared.size() == 1
                ? declared.getField(0)
                : new FieldSchema(null, declared, DataType.TUPLE);
        Schema members = field.schema;
        if (field.type == DataType.BAG && returned == DataType.TUPLE) {
            boolean hasTuple = members != null && members.size() == 1
                    && members.getField(0).type == DataType.TUPLE;
            members = hasTuple ? members.getField(0).schema : members;
        } else if (field.type == DataType.TUPLE && returned == DataType.BAG) {
            members = new Schema(new FieldSchema(null, members, DataType.TUPLE));
        } else {
            return declared;
        }
        return new Schema(new FieldSchema(field.alias, members, returned));
    }

    static List<String> sideFiles(List<String> cached, List<String> shipped) {
        List<String> files = new ArrayList<>();
        if (cached != null) {
            files.addAll(cached);
        }
        if (shipped != null) {
            files.addAll(shipped);
        }
        return files;
    }

    static EvalFunc<?> make(Message recipe) throws Exception {
        if (recipe.get("script") == null) {
            return prepared(Classes.make(recipe, EvalFunc.class), recipe);
        }
        ScriptFunction function = ScriptFunction.script(recipe).function(recipe.text("name"));
        function.result = Fields.field(recipe.get("result"));
        return prepared(function, recipe);
    }

    static EvalFunc<?> prepared(EvalFunc<?> function, Message recipe) throws Exception {
        function.setUDFContextSignature(recipe.text("signature"));
        function.setInputSchema(Fields.schema(recipe.get("arguments")));
        function.setPigLogger(Warnings.ALL);
        function.setReporter(Warnings.ALL);
        return function;
    }
}
