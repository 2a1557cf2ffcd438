package sample;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import org.apache.hadoop.hbase.Region;
import org.apache.pig.EvalFunc;
import org.apache.pig.data.Tuple;

/** Gives its argument back, but on `bad` first does what its constructor says. */
public class Misbehave extends EvalFunc<String> {
    private final String how;

    public Misbehave(String how) {
        this.how = how;
    }

    @Override
    public String exec(Tuple input) throws IOException {
        if (input.get(0).equals("bad")) {
            misbehave();
        }
        return (String) input.get(0);
    }

    private void misbehave() throws IOException {
        switch (how) {
            case "exit":
                System.exit(0);
                break;
            case "print":
                new FileOutputStream(FileDescriptor.out).write(new byte[] {9, 0, 0, 0, 'r', 'a', 'w', '\n'});
                System.out.println("printed " + System.in.read());
                break;
            case "link":
                new Region();
                break;
            case "kill":
                shell("kill -9 $PPID");
                break;
            case "hang":
                shell(new String(Files.readAllBytes(Paths.get("hang.sh")), "UTF-8"));
                break;
            default:
                throw new IOException("no good", new IllegalStateException("deep down"));
        }
    }

    private static void shell(String command) throws IOException {
        new ProcessBuilder("sh", "-c", command).start().getInputStream().read();
    }
}
