package org.skinread;

import android.app.Activity;
import android.content.ClipData;
import android.content.ContentResolver;
import android.content.Intent;
import android.content.UriPermission;
import android.database.Cursor;
import android.graphics.Bitmap;
import android.graphics.BitmapFactory;
import android.graphics.Color;
import android.graphics.ColorSpace;
import android.graphics.ImageDecoder;
import android.graphics.pdf.PdfRenderer;
import android.media.ExifInterface;
import android.net.Uri;
import android.os.ParcelFileDescriptor;
import android.provider.DocumentsContract;
import android.provider.MediaStore;
import android.provider.OpenableColumns;
import android.view.WindowManager;
import androidx.core.content.FileProvider;
import java.io.File;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Locale;
import java.util.zip.CRC32;
import org.kivy.android.PythonActivity;

/** What mobile_app/platform/android.py needs of Android. Only strings and numbers cross over. */
public final class Bridge {
    private static final int READ_WRITE =
            Intent.FLAG_GRANT_READ_URI_PERMISSION | Intent.FLAG_GRANT_WRITE_URI_PERMISSION;
    private static final long MOST_PIXELS = 26_000_000;
    private static final String[] KEPT_TAGS = {
        ExifInterface.TAG_DATETIME_ORIGINAL, "OffsetTimeOriginal", ExifInterface.TAG_FOCAL_LENGTH_IN_35MM_FILM
    };

    static Activity activity() {
        return PythonActivity.mActivity;
    }

    private static ContentResolver resolver() {
        return activity().getContentResolver();
    }

    private static Uri lent(String path) {
        return FileProvider.getUriForFile(activity(), activity().getPackageName() + ".files", new File(path));
    }

    /** Left out of cloud backups, and of transfers to a new phone. */
    public static String keptFolder() {
        return activity().getNoBackupFilesDir().getPath();
    }

    public static String cacheFolder() {
        return activity().getCacheDir().getPath();
    }

    public static String language() {
        return Locale.getDefault().toLanguageTag().replace('-', '_');
    }

    /** This also blanks the app's picture among the recent apps. */
    public static void hideFromScreenshots() {
        activity().runOnUiThread(() -> activity().getWindow().addFlags(WindowManager.LayoutParams.FLAG_SECURE));
    }

    public static void leave() {
        activity().moveTaskToBack(true);
    }

    /** Without EXTRA_OUTPUT the camera gives a thumbnail. An app that doesn't declare CAMERA needn't ask for it. */
    public static void takePhoto(String path, int request) {
        Uri address = lent(path);
        Intent intent = new Intent(MediaStore.ACTION_IMAGE_CAPTURE).putExtra(MediaStore.EXTRA_OUTPUT, address);
        intent.setClipData(ClipData.newRawUri("", address));
        activity().startActivityForResult(intent.addFlags(READ_WRITE), request);
    }

    public static void pickFile(String type, int request) {
        Intent intent = new Intent(Intent.ACTION_OPEN_DOCUMENT).addCategory(Intent.CATEGORY_OPENABLE);
        activity().startActivityForResult(intent.setType(type), request);
    }

    public static void pickFolder(int request) {
        Intent intent = new Intent(Intent.ACTION_OPEN_DOCUMENT_TREE).putExtra(Intent.EXTRA_LOCAL_ONLY, true);
        activity().startActivityForResult(intent, request);
    }

    public static void keepFolder(String tree) {
        for (UriPermission old : resolver().getPersistedUriPermissions()) {
            if (!old.getUri().toString().equals(tree)) {
                resolver().releasePersistableUriPermission(old.getUri(), READ_WRITE);
            }
        }
        resolver().takePersistableUriPermission(Uri.parse(tree), READ_WRITE);
    }

    /** The folder that was kept, if its drive is plugged in, or else null. */
    public static String keptPlace() {
        for (UriPermission kept : resolver().getPersistedUriPermissions()) {
            if (kept.isWritePermission() && displayName(folderOf(kept.getUri().toString())) != null) {
                return kept.getUri().toString();
            }
        }
        return null;
    }

    private static Uri folderOf(String tree) {
        Uri address = Uri.parse(tree);
        return DocumentsContract.buildDocumentUriUsingTree(address, DocumentsContract.getTreeDocumentId(address));
    }

    private static String displayName(Uri address) {
        try (Cursor row = resolver().query(address, new String[] {OpenableColumns.DISPLAY_NAME}, null, null, null)) {
            return row != null && row.moveToFirst() ? row.getString(0) : null;
        } catch (RuntimeException gone) {
            return null;
        }
    }

    public static String folderName(String tree) {
        String name = displayName(folderOf(tree));
        return name == null ? "?" : name;
    }

    public static String nameOf(String address) {
        String name = displayName(Uri.parse(address));
        return name == null ? "file" : name;
    }

    /** Returns the checksum of what was read. `to` may be null. */
    private static long pour(InputStream from, OutputStream to) throws IOException {
        CRC32 sum = new CRC32();
        byte[] buffer = new byte[1 << 16];
        for (int count; (count = from.read(buffer)) >= 0; ) {
            sum.update(buffer, 0, count);
            if (to != null) {
                to.write(buffer, 0, count);
            }
        }
        return sum.getValue();
    }

    public static void copyIn(String address, String path) throws IOException {
        try (InputStream from = resolver().openInputStream(Uri.parse(address));
                OutputStream to = new FileOutputStream(path)) {
            pour(from, to);
        }
    }

    /** The copy is read back, and deleted if it isn't whole. The folder gives it a name that is free. */
    public static void copyOut(String path, String tree) throws IOException {
        Uri copy = DocumentsContract.createDocument(resolver(), folderOf(tree), typeOf(path), new File(path).getName());
        if (copy == null) {
            throw new IOException("The folder takes no new file");
        }
        try {
            long sum;
            try (InputStream from = new FileInputStream(path);
                    FileOutputStream to =
                            new ParcelFileDescriptor.AutoCloseOutputStream(resolver().openFileDescriptor(copy, "w"))) {
                sum = pour(from, to);
                to.getFD().sync();
            }
            try (InputStream back = resolver().openInputStream(copy)) {
                if (pour(back, null) != sum) {
                    throw new IOException("The copy differs");
                }
            }
        } catch (IOException | RuntimeException failure) {
            DocumentsContract.deleteDocument(resolver(), copy);
            throw failure;
        }
    }

    private static String typeOf(String path) {
        return path.endsWith(".pdf") ? "application/pdf" : "application/octet-stream";
    }

    public static void share(String path) {
        Uri address = lent(path);
        Intent intent = new Intent(Intent.ACTION_SEND).setType(resolver().getType(address));
        intent.putExtra(Intent.EXTRA_STREAM, address).addFlags(Intent.FLAG_GRANT_READ_URI_PERMISSION);
        intent.setClipData(ClipData.newRawUri("", address));
        activity().startActivity(Intent.createChooser(intent, null));
    }

    /** Rewrites a photo as an upright sRGB JPEG, since this Pillow has neither HEIC nor colour management. */
    public static void makePlainJpeg(String path) throws IOException {
        BitmapFactory.Options header = new BitmapFactory.Options();
        header.inJustDecodeBounds = true;
        BitmapFactory.decodeFile(path, header);
        if ("image/jpeg".equals(header.outMimeType) && (header.outColorSpace == null || header.outColorSpace.isSrgb())) {
            return;
        }
        File file = new File(path);
        Bitmap bitmap = ImageDecoder.decodeBitmap(ImageDecoder.createSource(file), (decoder, info, source) -> {
            long pixels = (long) info.getSize().getWidth() * info.getSize().getHeight();
            decoder.setTargetSampleSize((int) Math.ceil(Math.sqrt((double) pixels / MOST_PIXELS)));
            decoder.setAllocator(ImageDecoder.ALLOCATOR_SOFTWARE);
            decoder.setTargetColorSpace(ColorSpace.get(ColorSpace.Named.SRGB));
        });
        File plain = new File(activity().getCacheDir(), "scratch/plain.jpg");
        try {
            write(bitmap, Bitmap.CompressFormat.JPEG, plain);
            ExifInterface before = new ExifInterface(path);
            ExifInterface after = new ExifInterface(plain.getPath());
            for (String tag : KEPT_TAGS) {
                after.setAttribute(tag, before.getAttribute(tag));
            }
            after.saveAttributes();
            if (!plain.setLastModified(file.lastModified()) || !plain.renameTo(file)) {
                throw new IOException("The photo wasn't replaced");
            }
        } finally {
            plain.delete();
        }
    }

    /** Writes 0.png, 1.png and so on into the folder, and returns how many. */
    public static int renderPdf(String path, int width, String folder) throws IOException {
        try (PdfRenderer pdf =
                new PdfRenderer(ParcelFileDescriptor.open(new File(path), ParcelFileDescriptor.MODE_READ_ONLY))) {
            for (int number = 0; number < pdf.getPageCount(); number++) {
                try (PdfRenderer.Page page = pdf.openPage(number)) {
                    int height = width * page.getHeight() / page.getWidth();
                    Bitmap bitmap = Bitmap.createBitmap(width, height, Bitmap.Config.ARGB_8888);
                    bitmap.eraseColor(Color.WHITE);
                    page.render(bitmap, null, null, PdfRenderer.Page.RENDER_MODE_FOR_DISPLAY);
                    write(bitmap, Bitmap.CompressFormat.PNG, new File(folder, number + ".png"));
                }
            }
            return pdf.getPageCount();
        }
    }

    private static void write(Bitmap bitmap, Bitmap.CompressFormat format, File file) throws IOException {
        try (OutputStream to = new FileOutputStream(file)) {
            if (!bitmap.compress(format, 97, to)) {
                throw new IOException("The picture wasn't written");
            }
        } finally {
            bitmap.recycle();
        }
    }
}
