package ordinary;

import com.google.zxing.BarcodeFormat;
import com.google.zxing.qrcode.QRCodeWriter;

/** Draws SIZE QR codes. */
public class Barcodes {
    public static void main(String[] args) throws Exception {
        int size = Integer.parseInt(args[0]);
        long width = 0;
        for (int id = 0; id < size; id++) width += new QRCodeWriter().encode("ticket " + id + " for the late show", BarcodeFormat.QR_CODE, 100, 100).getWidth();
        System.out.println(width);
    }
}
