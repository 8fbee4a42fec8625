// A Chang-Roberts node on TCP. It draws its own id, and finds its two ports in ports.txt.
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintWriter;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;

public class TcpNode {
    static final InetAddress HOST = InetAddress.getLoopbackAddress();

    static Socket connect(int port) throws IOException, InterruptedException {
        while (true) {
            try {
                return new Socket(HOST, port);
            } catch (ConnectException notUpYet) {
                Thread.sleep(100);
            }
        }
    }

    public static void main(String[] args) throws IOException, InterruptedException {
        List<String> ports = Files.readAllLines(Path.of("ports.txt"));
        long me = new Random().nextLong() >>> 1;
        ServerSocket server = new ServerSocket(Integer.parseInt(ports.get(0)), 1, HOST);
        PrintWriter out = new PrintWriter(connect(Integer.parseInt(ports.get(1))).getOutputStream(), true);
        out.println("0," + me);
        BufferedReader in = new BufferedReader(new InputStreamReader(server.accept().getInputStream()));
        for (String line; (line = in.readLine()) != null; ) {
            long id = Long.parseLong(line.substring(2));
            if (line.startsWith("1")) {
                System.out.println("Winner: " + id);
                if (id != me) out.println(line);
                return;
            }
            if (id == me) out.println("1," + me);
            else if (id > me) out.println(line);
        }
    }
}
