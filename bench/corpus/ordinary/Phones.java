package ordinary;

import com.google.i18n.phonenumbers.PhoneNumberUtil;

/** Checks SIZE telephone numbers. */
public class Phones {
    public static void main(String[] args) throws Exception {
        int size = Integer.parseInt(args[0]);
        var phones = PhoneNumberUtil.getInstance();
        int valid = 0;
        for (int i = 0; i < size; i++) if (phones.isValidNumber(phones.parse("020 7946 " + (1000 + i % 9000), "GB"))) valid++;
        System.out.println(valid);
    }
}
