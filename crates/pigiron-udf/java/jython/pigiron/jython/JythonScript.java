package pigiron.jython;

import java.io.IOException;
import org.apache.pig.data.Tuple;
import org.apache.pig.impl.logicalLayer.schema.Schema;
import org.python.core.Py;
import org.python.core.PyBaseCode;
import org.python.core.PyException;
import org.python.core.PyFunction;
import org.python.core.PyObject;
import org.python.core.PyString;
import org.python.core.PyStringMap;
import pigiron.host.Refusal;
import pigiron.host.ScriptFunction;

/** A file that was registered USING jython. */
public final class JythonScript implements ScriptFunction.Script {
    private final PyStringMap globals;

    public JythonScript(String path) throws IOException {
        globals = Interpreter.globals("__lib__", path);
        try {
            Interpreter.run(path, globals);
        } catch (PyException thrown) {
            throw Interpreter.explained(thrown);
        }
    }

    @Override
    public ScriptFunction function(String name) {
        PyObject found = globals.__finditem__(name.intern());
        return found != null && found.isCallable() ? new Function(found) : null;
    }

    @Override
    public boolean mayKeepState() {
        return Interpreter.mayKeepState(globals);
    }

    /** The function that @schemaFunction gave this name, or else the one that is called so. */
    private PyObject schemaFunction(PyObject name) throws Refusal {
        for (PyObject candidate : globals.values().asIterable()) {
            if (candidate instanceof PyFunction && name.equals(candidate.__findattr__("schemaFunction"))) {
                return candidate;
            }
        }
        PyObject named = globals.__finditem__(name.toString().intern());
        if (named == null) {
            throw new Refusal("there is no @schemaFunction named " + name);
        }
        return named;
    }

    private final class Function extends ScriptFunction {
        private final PyObject callable;
        private final boolean ignoresArguments;

        Function(PyObject callable) {
            this.callable = callable;
            PyObject code = callable instanceof PyFunction ? callable.__findattr__("func_code") : null;
            ignoresArguments = code instanceof PyBaseCode
                    && ((PyBaseCode) code).co_argcount == 0 && !((PyBaseCode) code).varargs;
        }

        @Override
        protected Object declaredResult(Schema arguments) throws IOException {
            PyObject declared = callable.__findattr__("outputSchema");
            PyObject computed = callable.__findattr__("outputSchemaFunction");
            try {
                if (computed != null) {
                    declared = schemaFunction(computed).__call__(Py.java2py(arguments));
                }
            } catch (PyException thrown) {
                throw Interpreter.explained(thrown);
            }
            if (declared == null || declared == Py.None) {
                return null;
            }
            return declared instanceof PyString ? declared.toString() : declared.__tojava__(Schema.class);
        }

        @Override
        public Object exec(Tuple input) throws IOException {
            try {
                PyObject[] arguments =
                        ignoresArguments ? Py.EmptyObjects : Conversions.toPython(input.getAll());
                return Conversions.toPig(callable.__call__(arguments));
            } catch (PyException thrown) {
                throw Interpreter.explained(thrown);
            }
        }

        @Override
        public void finish() {
            Interpreter.flush();
        }
    }
}
