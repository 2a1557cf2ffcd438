package org.apache.pig;

import java.io.IOException;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.apache.pig.backend.hadoop.executionengine.physicalLayer.PigLogger;
import org.apache.pig.backend.hadoop.executionengine.physicalLayer.PigProgressable;
import org.apache.pig.builtin.OutputSchema;
import org.apache.pig.data.Tuple;
import org.apache.pig.impl.logicalLayer.FrontendException;
import org.apache.pig.impl.logicalLayer.schema.Schema;
import org.apache.pig.impl.util.Utils;
import org.apache.pig.parser.ParserException;
import pigiron.api.Counters;
import pigiron.api.TypeArguments;

/** The base of user-defined functions. T is the type of the result. */
@SuppressWarnings("rawtypes")
public abstract class EvalFunc<T> {
    private static final AtomicInteger NAMES_GIVEN = new AtomicInteger();

    protected PigProgressable reporter;
    protected PigLogger pigLogger;
    protected Log log = LogFactory.getLog(getClass());
    protected Type returnType = TypeArguments.of(getClass(), EvalFunc.class.getTypeParameters()[0]);
    private Schema inputSchema;

    /** With VARARG, the last type of each mapped signature may repeat. */
    public enum SchemaType {
        NORMAL, VARARG
    }

    public EvalFunc() {
        if (returnType instanceof TypeVariable) returnType = Object.class;
    }

    public abstract T exec(Tuple input) throws IOException;

    public void finish() {}

    public Type getReturnType() {
        return returnType;
    }

    /** Null leaves the result's type to T. */
    public Schema outputSchema(Schema input) {
        OutputSchema declared = getClass().getAnnotation(OutputSchema.class);
        if (declared == null) return null;
        try {
            return Utils.getSchemaFromString(declared.value());
        } catch (ParserException e) {
            throw new IllegalArgumentException("bad @OutputSchema: " + e.getMessage(), e);
        }
    }

    /** A name for the result that no other call gives. */
    protected String getSchemaName(String name, Schema input) {
        String argument = input == null ? null : input.getAliases().stream().findFirst().orElse(null);
        return name + (argument == null ? "" : "_" + argument) + "_" + NAMES_GIVEN.incrementAndGet();
    }

    public Schema getInputSchema() {
        return inputSchema;
    }

    public void setInputSchema(Schema input) {
        inputSchema = input;
    }

    public List<FuncSpec> getArgToFuncMapping() throws FrontendException {
        return null;
    }

    public SchemaType getSchemaType() {
        return SchemaType.NORMAL;
    }

    public void setUDFContextSignature(String signature) {}

    public List<String> getCacheFiles() {
        return null;
    }

    public List<String> getShipFiles() {
        return null;
    }

    public LoadCaster getLoadCaster() throws IOException {
        return null;
    }

    public boolean allowCompileTimeCalculation() {
        return false;
    }

    public boolean isAsynchronous() {
        return false;
    }

    public boolean needEndOfAllInputProcessing() {
        return false;
    }

    public void setEndOfAllInput(boolean atEnd) {}

    public final void progress() {
        if (reporter != null) reporter.progress();
    }

    public PigProgressable getReporter() {
        return reporter;
    }

    public final void setReporter(PigProgressable reporter) {
        this.reporter = reporter;
    }

    /** A function that another function made has no logger, so its warnings are only counted. */
    public final void warn(String message, Enum kind) {
        if (pigLogger != null) {
            pigLogger.warn(this, message, kind);
        } else {
            Counters.warning(kind);
        }
    }

    public PigLogger getPigLogger() {
        return pigLogger;
    }

    public final void setPigLogger(PigLogger pigLogger) {
        this.pigLogger = pigLogger;
    }

    public Log getLogger() {
        return log;
    }
}
